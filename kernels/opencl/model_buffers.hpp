#pragma once

#include <map>
#include <mutex>

#include "kernels/opencl/api.hpp"

namespace oresight::opencl {

struct DeviceModel {
    cl::Buffer cube;
    cl::Buffer front_mask;
    cl::Buffer back_mask;

    [[nodiscard]] const cl::Buffer& mask(Side side) const {
        return side == Side::front ? front_mask : back_mask;
    }
};

/// Uploads each model once, for all workers to read, and forgets it once nobody holds the model.
/// Any thread may call it.
class ModelBuffers {
public:
    explicit ModelBuffers(cl::Context context) : context_(std::move(context)) {}

    [[nodiscard]] std::shared_ptr<const DeviceModel> of(const SharedModel& model);

private:
    cl::Context context_;
    std::mutex mutex_;
    std::map<std::weak_ptr<const Model>, std::shared_ptr<const DeviceModel>, std::owner_less<>> uploaded_;
};

}  // namespace oresight::opencl
