// hbip-filter --op deconv, as an ITK filter with the calls of
// RichardsonLucyDeconvolutionImageFilter.
#ifndef itkHbipDeconvolutionImageFilter_h
#define itkHbipDeconvolutionImageFilter_h

#include "itkConvolutionImageFilterBase.h"
#include "itkHbipRestorationImageFilter.h"

namespace itk
{

// The kernel is optional: without it the PSF comes from the optics, or else from the image.
// Normalize, BoundaryCondition, SizeGreatestPrimeFactor and the last template argument have no
// effect: the kernel is always normalised, and what lies past the border is solved for.
template <typename TInputImage, typename TKernelImage = TInputImage,
          typename TOutputImage = TInputImage, typename TInternalPrecision = float>
class HbipDeconvolutionImageFilter
    : public HbipRestorationImageFilter<
          ConvolutionImageFilterBase<TInputImage, TKernelImage, TOutputImage>>
{
  public:
    using Self = HbipDeconvolutionImageFilter;
    using Superclass = HbipRestorationImageFilter<
        ConvolutionImageFilterBase<TInputImage, TKernelImage, TOutputImage>>;
    using Pointer = SmartPointer<Self>;
    using ConstPointer = SmartPointer<const Self>;
    itkNewMacro(Self);
    itkTypeMacro(HbipDeconvolutionImageFilter, HbipRestorationImageFilter);

    itkHbipNumberMacro(NumericalAperture, double, "na");
    itkHbipNumberMacro(Wavelength, double, "wavelength"); // In nanometres.
    itkHbipNumberMacro(ImmersionIndex, double, "immersion-index");
    itkHbipChoiceMacro(Modality, "modality");

    itkSetMacro(SizeGreatestPrimeFactor, SizeValueType);
    itkGetConstMacro(SizeGreatestPrimeFactor, SizeValueType);

    // For an observer of IterationEvent: ends the update with the estimate so far.
    void SetStopIteration(bool stop)
    {
        m_StopIteration = stop;
    }
    itkGetConstMacro(StopIteration, bool);

  protected:
    HbipDeconvolutionImageFilter() : Superclass("deconv")
    {
        this->RemoveRequiredInputName("KernelImage");
    }

    void Prepare(HbipRun &run) override
    {
        Superclass::Prepare(run);
        run.SetImage("psf", this->GetKernelImage());
        m_StopIteration = false;
    }

    bool WantsEstimate() const override
    {
        return m_StopIteration;
    }

    void VerifyPreconditions() ITKv5_CONST override
    {
        Superclass::VerifyPreconditions();
        if (!this->GetKernelImage() &&
            this->GetOutputRegionMode() != Superclass::OutputRegionModeEnum::SAME)
            itkExceptionMacro("the output region mode VALID needs a kernel image");
    }

  private:
    SizeValueType m_SizeGreatestPrimeFactor = 0;
    bool m_StopIteration = false;
};

} // namespace itk

#endif
