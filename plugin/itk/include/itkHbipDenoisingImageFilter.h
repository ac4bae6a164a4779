// hbip-filter --op denoise, as an ITK filter.
#ifndef itkHbipDenoisingImageFilter_h
#define itkHbipDenoisingImageFilter_h

#include "itkHbipRestorationImageFilter.h"

namespace itk
{

template <typename TInputImage, typename TOutputImage = TInputImage>
class HbipDenoisingImageFilter
    : public HbipRestorationImageFilter<ImageToImageFilter<TInputImage, TOutputImage>>
{
  public:
    using Self = HbipDenoisingImageFilter;
    using Superclass = HbipRestorationImageFilter<ImageToImageFilter<TInputImage, TOutputImage>>;
    using Pointer = SmartPointer<Self>;
    using ConstPointer = SmartPointer<const Self>;
    itkNewMacro(Self);
    itkTypeMacro(HbipDenoisingImageFilter, HbipRestorationImageFilter);

  protected:
    HbipDenoisingImageFilter() : Superclass("denoise")
    {
    }
};

} // namespace itk

#endif
