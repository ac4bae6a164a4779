// For hosts.py: deconvolves, and prints the seconds of Update(). The same calls drive both filters.
//
//     hbip-host-itk IN PSF OUT THREADS [hbip|rl ITERATIONS]
#include "hbip/tiff.h"
#include "itkHbipDeconvolutionImageFilter.h"
#include "itkRichardsonLucyDeconvolutionImageFilter.h"

#include <chrono>
#include <iostream>

namespace
{

using ImageType = itk::Image<float, 3>;

// ITK's TIFF reader would drop the calibration.
ImageType::Pointer Read(const std::string &path)
{
    hbip_image file;
    hbip_error error;
    if (hbip_tiff_read(path.c_str(), &file, nullptr, &error))
        throw std::runtime_error(error.message);
    const hbip_geometry &g = file.geometry;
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

template <typename TFilter> void Time(const std::vector<std::string> &words)
{
    const auto filter = TFilter::New();
    filter->SetInput(Read(words[0]));
    filter->SetKernelImage(Read(words[1]));
    filter->NormalizeOn();
    if (words.size() > 5)
        filter->SetNumberOfIterations(std::stoi(words[5]));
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
    if (argc != 5 && argc != 7)
        return 2;
    try {
        const std::vector<std::string> words(argv + 1, argv + argc);
        itk::MultiThreaderBase::SetGlobalDefaultNumberOfThreads(std::stoi(words[3]));
        if (argc == 7 && words[4] == "rl") // In single precision, its faster setting.
            Time<itk::RichardsonLucyDeconvolutionImageFilter<ImageType, ImageType, ImageType,
                                                             float>>(words);
        else
            Time<itk::HbipDeconvolutionImageFilter<ImageType>>(words);
    } catch (const std::exception &error) {
        std::cerr << error.what() << '\n';
        return 1;
    }
    return 0;
}
