// What deconvolution and denoising share: a camera, and missing pixels.
#ifndef itkHbipRestorationImageFilter_h
#define itkHbipRestorationImageFilter_h

#include "itkHbipImageFilter.h"

namespace itk
{

template <typename TBase> class HbipRestorationImageFilter : public HbipImageFilter<TBase>
{
  public:
    using Self = HbipRestorationImageFilter;
    using Superclass = HbipImageFilter<TBase>;
    using MissingImageType = Image<unsigned char, TBase::InputImageDimension>;
    itkTypeMacro(HbipRestorationImageFilter, HbipImageFilter);

    itkHbipNumberMacro(Offset, double, "offset");
    itkHbipNumberMacro(Gain, double, "gain");
    itkHbipNumberMacro(ReadNoise, double, "read-noise");
    itkHbipNumberMacro(Steering, double, "steering");

    // Optional. Pixels where it is not 0 are missing, and get filled in.
    itkSetInputMacro(MissingImage, MissingImageType);
    itkGetInputMacro(MissingImage, MissingImageType);

  protected:
    using Superclass::Superclass;

    void Prepare(HbipRun &run) override
    {
        run.SetImage("mask", GetMissingImage());
    }
};

} // namespace itk

#endif
