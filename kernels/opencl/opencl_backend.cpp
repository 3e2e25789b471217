#include "kernels/opencl/opencl_backend.hpp"

#include "kernels/opencl/device_stages.hpp"
#include "kernels/opencl/opencl_inspector.hpp"
#include "kernels/opencl/program.hpp"
#include "kernels/self_test.hpp"

namespace oresight {
namespace {

class OpenClStageRunner final : public StageRunner {
public:
    OpenClStageRunner(opencl::Programs& programs, const opencl::Tuning& tuning)
        : stages_(programs, tuning, cl::CommandQueue(programs.context(), CL_QUEUE_PROFILING_ENABLE)) {}

    StageTimes run(const Stage& stage, const Raster& input, std::span<std::uint8_t> output) override {
        return opencl::checked([&] { return stages_.run(stage, input, output); });
    }

private:
    opencl::DeviceStages stages_;
};

class OpenClBackend final : public Backend {
public:
    OpenClBackend(const opencl::Device& device, const OpenClOptions& options)
        : device_name_(device.name),
          context_(*device.handle),
          frames_(std::make_shared<opencl::FrameMemory>(context_, *device.handle, options.always_copy)),
          tuning_(*device.handle, frames_->reads_in_place(), options.tuned_for),
          programs_(context_, options.cache),
          models_(context_),
          note_kernel_time_(options.note_kernel_time) {}

    [[nodiscard]] std::string_view name() const override { return "opencl"; }
    [[nodiscard]] std::string device() const override { return device_name_; }
    std::unique_ptr<Inspector> make_inspector() override {
        return opencl::checked([this] {
            return std::make_unique<opencl::OpenClInspector>(programs_, tuning_, *frames_, models_,
                                                             note_kernel_time_);
        });
    }
    std::unique_ptr<StageRunner> make_stage_runner() override {
        return opencl::checked([this] { return std::make_unique<OpenClStageRunner>(programs_, tuning_); });
    }
    void preload(const SharedModel& model) override {
        opencl::checked([&] { return models_.of(model); });
        if (model->lists_cells || model->prefilter) self_test(*this, *model);
    }
    HostMemory allocate(std::size_t bytes) override {
        return opencl::checked([&] { return frames_->allocate(bytes); });
    }

private:
    std::string device_name_;
    cl::Context context_;
    std::shared_ptr<opencl::FrameMemory> frames_;
    opencl::Tuning tuning_;
    opencl::Programs programs_;
    opencl::ModelBuffers models_;
    opencl::NoteTime note_kernel_time_;
};

void require_features(const cl::Device& device) {
    if (device.getInfo<CL_DEVICE_AVAILABLE>() == 0) {
        throw DeviceError("the driver says that it is not available");
    }
    if (device.getInfo<CL_DEVICE_COMPILER_AVAILABLE>() == 0) throw DeviceError("its driver has no compiler");
    if (device.getInfo<CL_DEVICE_ENDIAN_LITTLE>() == 0) throw DeviceError("it is big-endian");
    if (const std::string version = device.getInfo<CL_DEVICE_VERSION>(); version < "OpenCL 1.2") {
        throw DeviceError("it has " + version + ", and the kernels need 1.2");
    }
}

}  // namespace

std::shared_ptr<Backend> make_opencl_backend(const opencl::Device& device, const OpenClOptions& options) {
    auto backend = opencl::checked([&] {
        require_features(*device.handle);
        return std::make_shared<OpenClBackend>(device, options);
    });
    if (!options.skips_self_test) self_test(*backend);
    return backend;
}

}  // namespace oresight
