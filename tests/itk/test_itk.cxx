// The ITK filters against the C calls that they stand for, and against ITK's own rules.
#include "itkHbipDeconvolutionImageFilter.h"
#include "itkHbipDenoisingImageFilter.h"
#include "itkHbipTomographyImageFilter.h"
#include "itkImageRegionIteratorWithIndex.h"

#include <csetjmp>
#include <cstdarg>
#include <functional>
#include <random>

extern "C" {
#include <cmocka.h>
}

namespace
{

using Plane = itk::Image<float, 2>;
using Stack = itk::Image<float, 3>;
using Counts = itk::Image<unsigned short, 2>;
using Deconvolution = itk::HbipDeconvolutionImageFilter<Stack>;
using Denoising = itk::HbipDenoisingImageFilter<Counts>;

// `value` gets x, y and z. The noise is seeded.
template <typename TImage>
typename TImage::Pointer Paint(typename TImage::SizeType size, double noise,
                               const std::function<double(double, double, double)> &value)
{
    auto image = TImage::New();
    image->SetRegions(size);
    image->Allocate();
    std::mt19937 random(1); // NOLINT(cert-msc32-c,cert-msc51-cpp)
    std::normal_distribution<double> normal;
    for (size_t i = 0; i < image->GetPixelContainer()->Size(); i++) {
        const size_t y = i / size[0] % size[1], z = i / size[0] / size[1];
        image->GetBufferPointer()[i] = value(i % size[0], y, z) + noise * normal(random);
    }
    return image;
}

double Blob(double x, double y, double z, double width)
{
    return std::exp(-(x * x + y * y + z * z) / (2 * width * width));
}

Deconvolution::Pointer BlurredBead()
{
    auto filter = Deconvolution::New();
    filter->SetInput(Paint<Stack>({{28, 24, 10}}, 3, [](double x, double y, double z) {
        return 100 + 500 * Blob(x - 15, y - 11, z - 5, 2);
    }));
    filter->SetKernelImage(Paint<Stack>({{9, 9, 7}}, 0, [](double x, double y, double z) {
        return Blob(x - 4, y - 4, z - 3, 1.2);
    }));
    return filter;
}

template <typename TImage> std::vector<float> Pixels(const TImage *image)
{
    const auto *first = image->GetBufferPointer();
    return {first, first + image->GetBufferedRegion().GetNumberOfPixels()};
}

hbip_image ImageOf(std::vector<float> &pixels, size_t width, size_t height)
{
    hbip_image image{};
    image.geometry.width = width;
    image.geometry.height = height;
    image.geometry.depth = pixels.size() / (width * height);
    image.geometry.channels = image.geometry.frames = 1;
    image.pixels = pixels.data();
    return image;
}

std::vector<float> RunInC(const char *op, const hbip_image &input,
                          const itk::HbipRun::Options &options, const hbip_image *psf = nullptr)
{
    hbip_filter *filter = nullptr;
    hbip_image output{};
    assert_int_equal(hbip_filter_create(op, &filter, nullptr), HBIP_OK);
    for (const auto &option : options)
        assert_int_equal(
            hbip_filter_set(filter, option.first.c_str(), option.second.c_str(), nullptr), HBIP_OK);
    if (psf)
        assert_int_equal(hbip_filter_set_image(filter, "psf", psf, nullptr, nullptr), HBIP_OK);
    assert_int_equal(hbip_filter_run(filter, &input, &output, nullptr), HBIP_OK);
    std::vector<float> pixels(output.pixels, output.pixels + hbip_pixel_count(&output.geometry));
    hbip_image_release(&output);
    hbip_filter_destroy(filter);
    return pixels;
}

bool Contains(const std::string &text, const char *part)
{
    return text.find(part) != std::string::npos;
}

template <typename TException = itk::ExceptionObject>
bool Throws(const std::function<void()> &action, const char *message)
{
    try {
        action();
    } catch (const TException &error) {
        return Contains(error.what(), message);
    }
    return false;
}

void deconvolution_is_the_c_call_and_keeps_the_space(void ** /*state*/)
{
    const auto filter = BlurredBead();
    auto *input = const_cast<Stack *>(filter->GetInput());
    Stack::DirectionType turned;
    turned(0, 1) = turned(2, 2) = 1;
    turned(1, 0) = -1;
    input->SetDirection(turned);
    input->SetOrigin(Stack::PointType(7.0));
    input->SetRegions(Stack::RegionType({{-3, 4, 5}}, input->GetLargestPossibleRegion().GetSize()));
    filter->Update();

    auto data = Pixels(input), kernel = Pixels(filter->GetKernelImage());
    const hbip_image psf = ImageOf(kernel, 9, 9);
    const Stack *output = filter->GetOutput();
    assert_true(Pixels(output) == RunInC("deconv", ImageOf(data, 28, 24), {}, &psf));
    assert_true(output->GetPixel({{12, 15, 10}}) > 1.3 * input->GetPixel({{12, 15, 10}}));
    assert_true(output->GetDirection() == turned && output->GetOrigin() == input->GetOrigin());
    assert_true(output->GetBufferedRegion() == input->GetLargestPossibleRegion());
}

void spacing_is_in_millimetres(void ** /*state*/)
{
    const auto filter = BlurredBead();
    filter->SetKernelImage(nullptr);
    filter->SetNumericalAperture(1.2);
    filter->SetWavelength(520);
    filter->SetImmersionIndex(1.33);
    filter->SetModality("confocal");
    filter->SetLambda(0.1);
    filter->SetEta(1);
    filter->SetSteering(2);
    assert_true(Throws([&] { filter->Update(); }, "pixel"));

    auto *input = const_cast<Stack *>(filter->GetInput());
    const double spacing[] = {0.0000625, 0.0000625, 0.00025};
    input->SetSpacing(spacing);
    filter->Update();
    auto data = Pixels(input);
    assert_true(Pixels(filter->GetOutput()) == RunInC("deconv", ImageOf(data, 28, 24),
                                                      {{"na", "1.2"},
                                                       {"wavelength", "520"},
                                                       {"immersion-index", "1.33"},
                                                       {"modality", "confocal"},
                                                       {"lambda", "0.1"},
                                                       {"eta", "1"},
                                                       {"steering", "2"},
                                                       {"pixel-size", "0.0625"},
                                                       {"z-step", "0.25"}}));
    assert_true(filter->GetOutput()->GetSpacing() == input->GetSpacing());
}

void takes_the_calls_of_richardson_lucy(void ** /*state*/)
{
    const auto whole = BlurredBead(), valid = BlurredBead();
    itk::ZeroFluxNeumannBoundaryCondition<Stack> boundary;
    valid->SetBoundaryCondition(&boundary);
    valid->NormalizeOn();
    valid->SetSizeGreatestPrimeFactor(5);
    valid->SetOutputRegionModeToValid();
    for (const auto &filter : {whole, valid}) {
        filter->SetNumberOfIterations(3);
        filter->Update();
        assert_int_equal(filter->GetIteration(), 3);
    }
    const Stack::RegionType inner({{4, 4, 3}}, {{20, 16, 4}});
    assert_true(valid->GetOutput()->GetBufferedRegion() == inner);
    for (itk::ImageRegionIteratorWithIndex<Stack> it(valid->GetOutput(), inner); !it.IsAtEnd();
         ++it)
        assert_true(it.Get() == whole->GetOutput()->GetPixel(it.GetIndex()));

    const auto stopped = BlurredBead();
    stopped->AddObserver(itk::IterationEvent(), [&](const itk::EventObject &) {
        stopped->SetStopIteration(stopped->GetIteration() == 3);
    });
    stopped->Update();
    assert_true(Pixels(stopped->GetOutput()) == Pixels(whole->GetOutput()));
}

void progress_rises_to_one(void ** /*state*/)
{
    const auto filter = BlurredBead();
    std::vector<float> progress;
    unsigned int events = 0;
    filter->AddObserver(itk::ProgressEvent(), [&](const itk::EventObject &) {
        progress.push_back(filter->GetProgress());
    });
    filter->AddObserver(itk::IterationEvent(), [&](const itk::EventObject &) { events++; });
    filter->SetNumberOfWorkUnits(1);
    filter->Update();
    assert_true(progress.size() > 10 && progress.back() == 1);
    assert_true(std::is_sorted(progress.begin(), progress.end()));
    assert_true(events > 0);
    assert_true(
        Contains(filter->GetReport(), ("\"iterations\": " + std::to_string(events) + ",").c_str()));
    assert_true(Contains(filter->GetReport(), "\"threads\": 1,"));

    filter->GetMultiThreader()->SetMaximumNumberOfThreads(2);
    filter->SetNumberOfWorkUnits(8);
    filter->Update();
    assert_true(Contains(filter->GetReport(), "\"threads\": 2,"));
}

void abort_and_an_observers_exception_end_the_update(void ** /*state*/)
{
    const auto filter = BlurredBead();
    auto tag = filter->AddObserver(
        itk::IterationEvent(), [&](const itk::EventObject &) { filter->AbortGenerateDataOn(); });
    assert_true(Throws<itk::ProcessAborted>([&] { filter->Update(); }, "aborted"));
    assert_int_equal(filter->GetIteration(), 1);
    filter->RemoveObserver(tag);

    tag = filter->AddObserver(itk::IterationEvent(),
                              [](const itk::EventObject &) { throw std::runtime_error("mine"); });
    assert_true(Throws<std::runtime_error>([&] { filter->Update(); }, "mine"));
    filter->RemoveObserver(tag);
    filter->Update();
    assert_true(Contains(filter->GetReport(), "converged"));
}

void options_are_checked_and_defaults_come_from_the_library(void ** /*state*/)
{
    const auto filter = Denoising::New();
    assert_true(Throws([&] { filter->SetLambda(-1); }, "lambda must be"));
    assert_true(Throws([&] { filter->SetOption("lamda", 1); }, "did you mean"));
    assert_true(std::isnan(filter->GetLambda()));
    assert_true(filter->GetNumberOfIterations() > Deconvolution::New()->GetNumberOfIterations());

    filter->SetLambda(1e-7 / 3);
    const auto time = filter->GetMTime();
    filter->SetLambda(filter->GetLambda());
    assert_true(filter->GetLambda() == 1e-7 / 3 && filter->GetMTime() == time);
    filter->ResetOption("lambda");
    assert_true(filter->GetOption("lambda") == "auto" && filter->GetMTime() > time);
}

void denoising_rounds_whole_numbers_and_fills_what_is_missing(void ** /*state*/)
{
    const auto input =
        Paint<Counts>({{40, 32}}, 10, [](double x, double, double) { return x < 20 ? 100 : 300; });
    const auto filter = Denoising::New();
    filter->SetInput(input);
    filter->GetOutput()->SetRequestedRegion(Counts::RegionType({{2, 2}}, {{4, 4}}));
    filter->Update();
    auto data = Pixels(input.GetPointer());
    auto expected = RunInC("denoise", ImageOf(data, 40, 32), {});
    for (float &value : expected)
        value = std::round(value);
    assert_true(Pixels(filter->GetOutput()) == expected);

    input->SetPixel({{8, 8}}, 5000);
    filter->SetMissingImage(Paint<Denoising::MissingImageType>(
        {{40, 32}}, 0, [](double x, double y, double) { return x == 8 && y == 8; }));
    filter->Update();
    assert_in_range(filter->GetOutput()->GetPixel({{8, 8}}), 85, 115);
}

// Through a disc of 0.2 per millimetre and radius 4 mm at x = 2 mm, with a pitch of 0.5 mm.
double LineIntegral(double column, double view)
{
    const double t = 0.5 * (column - 15.5) - 2 * std::cos(view * itk::Math::pi / 30);
    return 0.2 * 2 * std::sqrt(std::max(16 - t * t, 0.0));
}

std::vector<double> Angles()
{
    std::vector<double> angles;
    for (int degrees = 0; degrees < 180; degrees += 6)
        angles.push_back(degrees);
    return angles;
}

void a_sinogram_gives_attenuation_per_millimetre(void ** /*state*/)
{
    const auto sinogram = Paint<Plane>(
        {{32, 30}}, 0.01, [](double x, double y, double) { return LineIntegral(x, y); });
    sinogram->SetSpacing(0.5);
    const auto filter = itk::HbipTomographyImageFilter<Plane>::New();
    filter->SetInput(sinogram);
    assert_true(Throws([&] { filter->Update(); }, "needs angles"));
    filter->SetAngles(Angles());
    filter->Update();
    auto data = Pixels(sinogram.GetPointer());
    const Plane *slice = filter->GetOutput();
    assert_true(Pixels(slice) == RunInC("radon", ImageOf(data, 32, 30),
                                        {{"angles", "0:174:30"}, {"detector-pitch", "0.5"}}));
    assert_true(filter->GetIteration() > 0);
    const double inside[] = {4.5, 0}, outside[] = {-4.5, 0};
    assert_float_equal(
        slice->GetPixel(slice->TransformPhysicalPointToIndex(Plane::PointType(inside))), 0.2, 0.02);
    assert_float_equal(
        slice->GetPixel(slice->TransformPhysicalPointToIndex(Plane::PointType(outside))), 0, 0.02);
}

void a_volume_is_placed_before_it_is_computed(void ** /*state*/)
{
    const auto filter = itk::HbipTomographyImageFilter<Stack>::New();
    const auto counts = Paint<Stack>({{32, 5, 30}}, 2, [](double x, double, double z) {
        return 1000 * std::exp(-LineIntegral(x, z));
    });
    const double spacing[] = {0.5, 2, 1};
    counts->SetSpacing(spacing);
    filter->SetInput(counts);
    filter->SetFlatImage(
        Paint<Stack>({{32, 5, 1}}, 0, [](double, double, double) { return 1000; }));
    filter->SetAngles(Angles());
    filter->SetSliceWidth(21);
    filter->SetOption("first-slice", 3);
    filter->UpdateOutputInformation();
    const Stack *volume = filter->GetOutput();
    const double origin[] = {-5, -5, 2};
    assert_true(volume->GetLargestPossibleRegion().GetSize() == (Stack::SizeType{{21, 21, 2}}));
    assert_true(volume->GetOrigin() == Stack::PointType(origin) && volume->GetSpacing()[2] == 2);
    assert_null(volume->GetBufferPointer());
    filter->Update();
    assert_float_equal(volume->GetPixel({{14, 10, 1}}), 0.2, 0.02);
}

} // namespace

int main()
{
    itk::Object::GlobalWarningDisplayOff();
    const CMUnitTest tests[] = {
        cmocka_unit_test(deconvolution_is_the_c_call_and_keeps_the_space),
        cmocka_unit_test(spacing_is_in_millimetres),
        cmocka_unit_test(takes_the_calls_of_richardson_lucy),
        cmocka_unit_test(progress_rises_to_one),
        cmocka_unit_test(abort_and_an_observers_exception_end_the_update),
        cmocka_unit_test(options_are_checked_and_defaults_come_from_the_library),
        cmocka_unit_test(denoising_rounds_whole_numbers_and_fills_what_is_missing),
        cmocka_unit_test(a_sinogram_gives_attenuation_per_millimetre),
        cmocka_unit_test(a_volume_is_placed_before_it_is_computed),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
