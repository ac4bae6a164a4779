// The C filter behind an ITK filter, for one use. Every failure is an itk::ExceptionObject.
#ifndef itkHbipRun_h
#define itkHbipRun_h

#include "hbip/hbip.h"
#include "itkImage.h"
#include "itkImageAlgorithm.h"

#include <list>
#include <map>
#include <memory>
#include <string>
#include <type_traits>

namespace itk
{

class HbipRun
{
  public:
    using Options = std::map<std::string, std::string>;

    static constexpr double MicrometresPerMillimetre = 1000;

    HbipRun(const char *op, const Options &options)
    {
        hbip_filter *filter = nullptr;
        Check(hbip_filter_create(op, &filter, &m_Error));
        m_Filter.reset(filter);
        for (const auto &option : options)
            Check(hbip_filter_set(filter, option.first.c_str(), option.second.c_str(), &m_Error));
    }

    ITK_DISALLOW_COPY_AND_MOVE(HbipRun);

    ~HbipRun()
    {
        hbip_image_release(&m_Output);
    }

    // Empty if the option has none.
    std::string DefaultOf(const std::string &name)
    {
        const hbip_parameter *row = nullptr;
        Check(hbip_filter_find(m_Filter.get(), name.c_str(), &row, &m_Error));
        return row->default_text ? row->default_text : "";
    }

    void SetNumber(const char *name, double value)
    {
        Check(hbip_filter_set_number(m_Filter.get(), name, value, &m_Error));
    }

    // Does nothing for a null image.
    template <typename TImage> void SetImage(const char *name, const TImage *image)
    {
        if (image)
            Check(hbip_filter_set_image(m_Filter.get(), name,
                                        View(image, CalibratedGeometry(image)), nullptr, &m_Error));
    }

    // With the spacing taken as millimetres.
    template <typename TImage> static hbip_geometry Geometry(const TImage *image)
    {
        constexpr unsigned int last = TImage::ImageDimension - 1;
        static_assert(last == 1 || last == 2, "hbip filters take 2D and 3D images");
        const auto size = image->GetLargestPossibleRegion().GetSize();
        const auto spacing = image->GetSpacing() * double{MicrometresPerMillimetre};
        hbip_geometry geometry{};
        geometry.width = size[0];
        geometry.height = size[1];
        geometry.depth = last == 2 ? size[last] : 1;
        geometry.channels = geometry.frames = 1;
        geometry.pixel_width = spacing[0];
        geometry.pixel_height = spacing[1];
        geometry.z_step = last == 2 ? spacing[last] : 0;
        return geometry;
    }

    // The same, but a spacing of 1 on every axis is unknown: ITK gives that to uncalibrated images.
    template <typename TImage> static hbip_geometry CalibratedGeometry(const TImage *image)
    {
        hbip_geometry geometry = Geometry(image);
        if (image->GetSpacing() == typename TImage::SpacingType(1.0))
            geometry.pixel_width = geometry.pixel_height = geometry.z_step = 0;
        return geometry;
    }

    hbip_geometry OutputGeometry(const hbip_geometry &input)
    {
        hbip_geometry output;
        Check(hbip_filter_output_geometry(m_Filter.get(), &input, &output, &m_Error));
        return output;
    }

    // The result lasts as long as this object. It is null if the progress callback cancelled.
    template <typename TImage>
    const hbip_image *Execute(const TImage *input, const hbip_geometry &geometry,
                              hbip_callbacks callbacks)
    {
        hbip_filter_set_callbacks(m_Filter.get(), callbacks);
        hbip_image_release(&m_Output);
        const hbip_status status =
            hbip_filter_run(m_Filter.get(), View(input, geometry), &m_Output, &m_Error);
        if (status == HBIP_CANCELLED)
            return nullptr;
        Check(status);
        return &m_Output;
    }

    // Of a run that gave a result.
    std::string Report() const
    {
        return hbip_filter_report(m_Filter.get());
    }

  private:
    void Check(hbip_status status) const
    {
        if (status == HBIP_NO_MEMORY)
            throw MemoryAllocationError(__FILE__, __LINE__, m_Error.message, "hbip");
        if (status != HBIP_OK)
            throw ExceptionObject(__FILE__, __LINE__, m_Error.message, "hbip");
    }

    // Float pixels are borrowed, and others converted.
    template <typename TImage>
    const hbip_image *View(const TImage *image, const hbip_geometry &geometry)
    {
        using FloatImage = Image<float, TImage::ImageDimension>;
        const auto region = image->GetLargestPossibleRegion();
        if (image->GetBufferedRegion() != region)
            throw ExceptionObject(__FILE__, __LINE__, "an image is not wholly in memory", "hbip");
        const auto *floats = dynamic_cast<const FloatImage *>(image);
        if (!floats) {
            const auto copy = FloatImage::New();
            copy->SetRegions(region);
            copy->Allocate();
            ImageAlgorithm::Copy(image, copy.GetPointer(), region, region);
            m_Copies.emplace_back(copy);
            floats = copy;
        }
        // A run never writes to an input.
        m_Views.push_back({geometry, const_cast<float *>(floats->GetBufferPointer())});
        return &m_Views.back();
    }

    std::unique_ptr<hbip_filter, decltype(&hbip_filter_destroy)> m_Filter{nullptr,
                                                                          hbip_filter_destroy};
    std::list<DataObject::ConstPointer> m_Copies;
    std::list<hbip_image> m_Views;
    hbip_image m_Output{};
    hbip_error m_Error{};
};

} // namespace itk

#endif
