// Deconvolve a stack in an ITK pipeline:  deconvolve IN PSF OUT
#include <itkHbipDeconvolutionImageFilter.h>
#include <itkImageFileReader.h>
#include <itkImageFileWriter.h>

#include <iostream>

using ImageType = itk::Image<float, 3>;
// In the place of itk::RichardsonLucyDeconvolutionImageFilter<ImageType>.
using FilterType = itk::HbipDeconvolutionImageFilter<ImageType>;

int main(int argc, char **argv)
{
    if (argc != 4) {
        std::cerr << "usage: deconvolve IN PSF OUT\n";
        return 2;
    }
    try {
        const auto filter = FilterType::New();
        filter->SetInput(itk::ReadImage<ImageType>(argv[1]));
        filter->SetKernelImage(itk::ReadImage<ImageType>(argv[2]));
        itk::WriteImage(filter->GetOutput(), argv[3]);
    } catch (const std::exception &error) {
        std::cerr << error.what() << '\n';
        return 1;
    }
    return 0;
}
