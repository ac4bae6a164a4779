// Deconvolves with hbip's filter, or with Richardson-Lucy, and prints the seconds of Update():
//
//     hbip-host-itk IN PSF OUT THREADS [ITERATIONS of Richardson-Lucy]
//
// Or prints Richardson-Lucy's mean squared error after each iteration, until it is stopped:
//
//     hbip-host-itk IN PSF TRUTH THREADS errors
//
// With --version, it prints ITK's.
#include "hbip/tiff.h"
#include "itkHbipDeconvolutionImageFilter.h"
#include "itkRichardsonLucyDeconvolutionImageFilter.h"
#include "itkVersion.h"

#include <chrono>
#include <iostream>

namespace
{

using ImageType = itk::Image<float, 3>;
// In single precision, its faster setting.
using RichardsonLucy =
    itk::RichardsonLucyDeconvolutionImageFilter<ImageType, ImageType, ImageType, float>;

// ITK's TIFF reader would drop the calibration.
ImageType::Pointer Read(const std::string &path)
{
    hbip_image file;
    hbip_error error;
    if (hbip_tiff_read(path.c_str(), &file, nullptr, &error))
        throw std::runtime_error(error.message);
    const hbip_geometry &g = file.geometry;
    if (g.channels * g.frames > 1)
        throw std::runtime_error(path + " is not a single stack");
    auto image = ImageType::New();
    image->SetRegions(ImageType::SizeType{{g.width, g.height, g.depth}});
    const double spacing[] = {g.pixel_width / 1000, g.pixel_height / 1000, g.z_step / 1000};
    if (g.pixel_width > 0 && g.z_step > 0)
        image->SetSpacing(spacing);
    image->Allocate();
    std::copy_n(file.pixels, g.width * g.height * g.depth, image->GetBufferPointer());
    hbip_image_release(&file);
    return image;
}

template <typename TFilter> typename TFilter::Pointer Connect(const std::vector<std::string> &words)
{
    auto filter = TFilter::New();
    filter->SetInput(Read(words[0]));
    filter->SetKernelImage(Read(words[1]));
    filter->NormalizeOn();
    return filter;
}

double MeanSquaredError(const ImageType *padded, const ImageType *truth)
{
    itk::ImageRegionConstIterator<ImageType> from(padded, truth->GetBufferedRegion());
    double sum = 0;
    for (const float *value = truth->GetBufferPointer(); !from.IsAtEnd(); ++from)
        sum += std::pow(from.Get() - *value++, 2);
    return sum / truth->GetBufferedRegion().GetNumberOfPixels();
}

void PrintErrors(const std::vector<std::string> &words)
{
    const auto filter = Connect<RichardsonLucy>(words);
    const auto truth = Read(words[2]);
    filter->AddObserver(itk::IterationEvent(), [&](const itk::EventObject &) {
        if (filter->GetIteration() > 0)
            std::cout << MeanSquaredError(filter->GetCurrentEstimate(), truth) << std::endl;
    });
    filter->SetNumberOfIterations(std::numeric_limits<unsigned int>::max());
    filter->Update();
}

template <typename TFilter> void Time(const std::vector<std::string> &words)
{
    const auto filter = Connect<TFilter>(words);
    if (words.size() > 4)
        filter->SetNumberOfIterations(std::stoi(words[4]));
    const auto began = std::chrono::steady_clock::now();
    filter->Update();
    std::cout << std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count()
              << '\n';

    ImageType *result = filter->GetOutput();
    const hbip_image output = {itk::HbipRun::CalibratedGeometry(result),
                               result->GetBufferPointer()};
    hbip_error error;
    if (hbip_tiff_write(words[2].c_str(), &output, &error))
        throw std::runtime_error(error.message);
}

} // namespace

int main(int argc, char **argv)
{
    if (argc == 2) {
        std::cout << itk::Version::GetITKVersion() << '\n';
        return 0;
    }
    if (argc < 5 || argc > 6)
        return 2;
    try {
        const std::vector<std::string> words(argv + 1, argv + argc);
        itk::MultiThreaderBase::SetGlobalDefaultNumberOfThreads(std::stoi(words[3]));
        if (argc == 5)
            Time<itk::HbipDeconvolutionImageFilter<ImageType>>(words);
        else if (words[4] == "errors")
            PrintErrors(words);
        else
            Time<RichardsonLucy>(words);
    } catch (const std::exception &error) {
        std::cerr << error.what() << '\n';
        return 1;
    }
    return 0;
}
