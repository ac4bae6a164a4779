// What the hbip filters for ITK share: options, threads, events, abort and the output's pixels.
#ifndef itkHbipImageFilter_h
#define itkHbipImageFilter_h

#include "itkHbipRun.h"
#include "itkImageRegionIterator.h"
#include "itkImageToImageFilter.h"
#include "itkNumberToString.h"

#include <algorithm>
#include <cmath>
#include <exception>
#include <limits>
#include <locale>
#include <sstream>
#include <vector>

// Typed access to an option. Its default and its range stay with the library.
#define itkHbipNumberMacro(name, type, option)               \
    void Set##name(type value)                               \
    {                                                        \
        this->SetOption(option, static_cast<double>(value)); \
    }                                                        \
    type Get##name() const                                   \
    {                                                        \
        return this->template GetNumber<type>(option);       \
    }                                                        \
    static_assert(true, "takes a semicolon")

#define itkHbipChoiceMacro(name, option)     \
    void Set##name(const std::string &value) \
    {                                        \
        this->SetOption(option, value);      \
    }                                        \
    std::string Get##name() const            \
    {                                        \
        return this->GetOption(option);      \
    }                                        \
    static_assert(true, "takes a semicolon")

namespace itk
{

// TBase is ImageToImageFilter, or a class derived from it. Images are 2D or 3D, of scalars.
template <typename TBase> class HbipImageFilter : public TBase
{
  public:
    ITK_DISALLOW_COPY_AND_MOVE(HbipImageFilter);
    using Self = HbipImageFilter;
    using Superclass = TBase;
    using typename Superclass::InputImageType;
    using typename Superclass::OutputImageType;
    itkTypeMacro(HbipImageFilter, ImageToImageFilter);

    // Any option of hbip-filter but an image, by its name there. Throws if it is refused.
    void SetOption(const std::string &name, const std::string &text)
    {
        const HbipRun check(m_Op, {{name, text}});
        if (m_Options.count(name) && m_Options[name] == text)
            return;
        m_Options[name] = text;
        this->Modified();
    }

    // NaN is auto.
    void SetOption(const std::string &name, double value)
    {
        SetOption(name, std::isnan(value) ? "auto" : NumberToString<double>()(value));
    }

    void SetOption(const std::string &name, const std::vector<double> &values)
    {
        std::string text;
        for (const double value : values)
            text += (text.empty() ? "" : ",") + NumberToString<double>()(value);
        SetOption(name, text);
    }

    // Restores the default.
    void ResetOption(const std::string &name)
    {
        HbipRun(m_Op, {}).DefaultOf(name);
        if (m_Options.erase(name))
            this->Modified();
    }

    // What was set, or else the default. The report has what auto came to.
    std::string GetOption(const std::string &name) const
    {
        return HasOption(name) ? m_Options.at(name) : HbipRun(m_Op, {}).DefaultOf(name);
    }

    // Where an option is auto, these getters give NaN, or 0 for a whole number.
    itkHbipNumberMacro(Lambda, double, "lambda");
    itkHbipNumberMacro(Eta, double, "eta");
    itkHbipNumberMacro(NumberOfIterations, unsigned int, "iterations");
    itkHbipNumberMacro(Tolerance, double, "tolerance");
    itkHbipChoiceMacro(Frame, "frame");
    itkHbipChoiceMacro(Solver, "solver");

    // The iterations of the final solve so far. An IterationEvent comes before each.
    itkGetConstMacro(Iteration, unsigned int);

    // Of the last update, as JSON. See hbip_filter_report.
    itkGetConstReferenceMacro(Report, std::string);

  protected:
    explicit HbipImageFilter(const char *op) : m_Op(op)
    {
    }
    ~HbipImageFilter() override = default;

    bool HasOption(const std::string &name) const
    {
        return m_Options.count(name) > 0;
    }

    template <typename T> T GetNumber(const std::string &name) const
    {
        std::istringstream text(GetOption(name));
        text.imbue(std::locale::classic());
        double value = 0;
        return text >> value ? static_cast<T>(value) : std::numeric_limits<T>::quiet_NaN();
    }

    hbip_geometry OutputGeometry() const
    {
        return HbipRun(m_Op, m_Options).OutputGeometry(InputGeometry());
    }

    virtual hbip_geometry InputGeometry() const
    {
        return HbipRun::CalibratedGeometry(this->GetInput());
    }

    // The pixels of the result, of which the output may be a part.
    virtual typename OutputImageType::RegionType ResultRegion() const
    {
        return this->GetInput()->GetLargestPossibleRegion();
    }

    // Hands over the further inputs.
    virtual void Prepare(HbipRun &run) = 0;

    // Whether an observer has asked for the estimate so far.
    virtual bool WantsEstimate() const
    {
        return false;
    }

    // Kernels and flat fields lie in no common space with the input. The library checks their
    // sizes.
    void VerifyInputInformation() ITKv5_CONST override
    {
    }

    // Each pixel of the result depends on all of the input.
    void GenerateInputRequestedRegion() override
    {
        ProcessObject::GenerateInputRequestedRegion(); // NOLINT(bugprone-parent-virtual-call)
    }

    void EnlargeOutputRequestedRegion(DataObject *output) override
    {
        output->SetRequestedRegionToLargestPossibleRegion();
    }

    void GenerateData() override
    {
        m_Report.clear();
        m_Iteration = 0;
        HbipRun run(m_Op, m_Options);
        if (!HasOption("threads"))
            run.SetNumber("threads",
                          std::min(this->GetNumberOfWorkUnits(),
                                   this->GetMultiThreader()->GetMaximumNumberOfThreads()));
        Prepare(run);
        const hbip_image *result = Execute(run, true);
        // A cancelled run has no pixels. Runs repeat exactly, so a capped one gives that estimate.
        if (!result && !this->GetAbortGenerateData()) {
            run.SetNumber("iterations", std::max(m_Iteration, 1U));
            result = Execute(run, false);
        }
        if (!result)
            throw ProcessAborted(__FILE__, __LINE__);
        m_Report = run.Report();
        Store(*result);
    }

    void PrintSelf(std::ostream &os, Indent indent) const override
    {
        Superclass::PrintSelf(os, indent);
        for (const auto &option : m_Options)
            os << indent << option.first << ": " << option.second << '\n';
    }

  private:
    // Turns the library's callbacks into events. No exception may pass through C.
    struct Relay {
        Self *filter;
        bool announces;
        std::string stage{};
        float stageBegin = 0;
        std::exception_ptr thrown{};

        static int Progress(void *user, const char *stage, double fraction) noexcept
        {
            auto *self = static_cast<Relay *>(user);
            try {
                return self->thrown || self->Advance(stage, static_cast<float>(fraction));
            } catch (...) {
                self->thrown = std::current_exception();
                return 1;
            }
        }

        static void Notice(void *user, const char *line) noexcept
        {
            auto *self = static_cast<Relay *>(user);
            try {
                if (self->announces && Object::GetGlobalWarningDisplay())
                    OutputWindowDisplayWarningText(
                        (std::string(self->filter->GetNameOfClass()) + ": " + line + '\n').c_str());
            } catch (...) {
                self->thrown = std::current_exception();
            }
        }

        // The number of stages is not known, so each takes a share of what is left. True cancels.
        bool Advance(const std::string &name, float fraction)
        {
            if (name != stage)
                stageBegin = filter->GetProgress();
            stage = name;
            const bool solving =
                name.rfind("solving", 0) == 0 || name.rfind("reconstructing", 0) == 0;
            const float share = (solving ? 0.9F : 0.25F) * (1 - stageBegin);
            filter->UpdateProgress(std::max(filter->GetProgress(), stageBegin + share * fraction));
            if (announces && solving && fraction < 1) {
                filter->InvokeEvent(IterationEvent());
                if (filter->WantsEstimate())
                    return true;
                filter->m_Iteration++;
            }
            return filter->GetAbortGenerateData();
        }
    };

    const hbip_image *Execute(HbipRun &run, bool announces)
    {
        Relay relay{this, announces};
        const hbip_image *result = run.Execute(this->GetInput(), InputGeometry(),
                                               {Relay::Progress, Relay::Notice, &relay});
        if (relay.thrown)
            std::rethrow_exception(relay.thrown);
        return result;
    }

    // Whole numbers are rounded and clipped, and NaN becomes 0.
    template <typename T> static T Convert(float value)
    {
        using Limits = std::numeric_limits<T>;
        if (!Limits::is_integer)
            return static_cast<T>(value);
        if (std::isnan(value))
            return 0;
        if (value >= static_cast<float>(Limits::max()))
            return Limits::max();
        return value <= static_cast<float>(Limits::lowest()) ? Limits::lowest()
                                                             : static_cast<T>(std::round(value));
    }

    void Store(const hbip_image &result)
    {
        const auto whole = Image<float, OutputImageType::ImageDimension>::New();
        whole->SetRegions(ResultRegion());
        whole->GetPixelContainer()->SetImportPointer(result.pixels,
                                                     hbip_pixel_count(&result.geometry));
        this->AllocateOutputs();
        OutputImageType *output = this->GetOutput();
        auto *to = output->GetBufferPointer();
        using Reader = ImageRegionConstIterator<Image<float, OutputImageType::ImageDimension>>;
        for (Reader from(whole, output->GetBufferedRegion()); !from.IsAtEnd(); ++from)
            *to++ = Convert<typename OutputImageType::PixelType>(from.Get());
        this->UpdateProgress(1);
    }

    const char *m_Op;
    HbipRun::Options m_Options;
    std::string m_Report;
    unsigned int m_Iteration = 0;
};

} // namespace itk

#endif
