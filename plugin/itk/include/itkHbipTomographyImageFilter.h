// hbip-filter --op radon, as an ITK filter.
#ifndef itkHbipTomographyImageFilter_h
#define itkHbipTomographyImageFilter_h

#include "itkHbipImageFilter.h"

namespace itk
{

// The input's axes are (column, view), or (column, row, view). Its first spacing is the detector's
// pitch, so distances are in millimetres and the output is attenuation per millimetre. The output
// has the identity direction, and physical zero on the axis at the detector's middle row.
template <typename TInputImage, typename TOutputImage = Image<float, TInputImage::ImageDimension>>
class HbipTomographyImageFilter
    : public HbipImageFilter<ImageToImageFilter<TInputImage, TOutputImage>>
{
  public:
    using Self = HbipTomographyImageFilter;
    using Superclass = HbipImageFilter<ImageToImageFilter<TInputImage, TOutputImage>>;
    using Pointer = SmartPointer<Self>;
    using ConstPointer = SmartPointer<const Self>;
    itkNewMacro(Self);
    itkTypeMacro(HbipTomographyImageFilter, HbipImageFilter);

    // Of each view, in degrees. Required.
    void SetAngles(const std::vector<double> &angles)
    {
        this->SetOption("angles", angles);
    }

    itkHbipChoiceMacro(Geometry, "geometry");
    itkHbipChoiceMacro(Method, "method");
    itkHbipChoiceMacro(ProjectionValues, "input");
    itkHbipNumberMacro(Center, double, "center");
    itkHbipNumberMacro(SourceToAxisDistance, double, "source-axis");
    itkHbipNumberMacro(SourceToDetectorDistance, double, "source-detector");
    itkHbipNumberMacro(SliceWidth, unsigned int, "size");

    itkSetInputMacro(FlatImage, TInputImage);
    itkGetInputMacro(FlatImage, TInputImage);
    itkSetInputMacro(DarkImage, TInputImage);
    itkGetInputMacro(DarkImage, TInputImage);

  protected:
    HbipTomographyImageFilter() : Superclass("radon")
    {
    }

    hbip_geometry InputGeometry() const override
    {
        hbip_geometry geometry = HbipRun::Geometry(this->GetInput());
        const double rescaling = Pitch() / this->GetInput()->GetSpacing()[0];
        geometry.pixel_width *= rescaling;
        geometry.pixel_height *= rescaling;
        geometry.z_step *= rescaling;
        return geometry;
    }

    typename TOutputImage::RegionType ResultRegion() const override
    {
        return this->GetOutput()->GetLargestPossibleRegion();
    }

    void Prepare(HbipRun &run) override
    {
        run.SetNumber("detector-pitch", Pitch());
        run.SetImage("flat", GetFlatImage());
        run.SetImage("dark", GetDarkImage());
    }

    void GenerateOutputInformation() override
    {
        const hbip_geometry volume = this->OutputGeometry();
        const size_t counts[] = {volume.width, volume.height, volume.depth};
        const double steps[] = {volume.pixel_width, volume.pixel_height, volume.z_step};
        typename TOutputImage::SizeType size;
        typename TOutputImage::SpacingType spacing;
        typename TOutputImage::PointType origin;
        for (unsigned int axis = 0; axis < TOutputImage::ImageDimension; axis++) {
            size[axis] = counts[axis];
            spacing[axis] = steps[axis] / HbipRun::MicrometresPerMillimetre;
            origin[axis] =
                spacing[axis] * (axis < 2 ? -Middle(counts[axis]) : FirstSlice(volume.depth));
        }
        TOutputImage *output = this->GetOutput();
        output->SetLargestPossibleRegion(typename TOutputImage::RegionType(size));
        output->SetSpacing(spacing);
        output->SetOrigin(origin);
        output->SetDirection(TOutputImage::DirectionType::GetIdentity());
    }

  private:
    static double Middle(size_t count)
    {
        return (static_cast<double>(count) - 1) / 2;
    }

    double Pitch() const
    {
        return this->HasOption("detector-pitch")
                   ? this->template GetNumber<double>("detector-pitch")
                   : this->GetInput()->GetSpacing()[0];
    }

    // In rows from the detector's middle.
    double FirstSlice(size_t slices) const
    {
        const hbip_geometry scan = InputGeometry();
        const size_t rows =
            scan.depth == 1 || this->GetOption("pages") == "sinograms" ? scan.depth : scan.height;
        const size_t centred = (rows - slices) / 2;
        const auto given = this->template GetNumber<double>("first-slice");
        return (std::isnan(given) ? static_cast<double>(centred) : given) - Middle(rows);
    }
};

} // namespace itk

#endif
