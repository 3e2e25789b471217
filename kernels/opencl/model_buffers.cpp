#include "kernels/opencl/model_buffers.hpp"

namespace oresight::opencl {
namespace {

template <typename Word>
cl::Buffer upload(const cl::Context& context, std::span<const Word> words) {
    return {context, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, words.size_bytes(),
            const_cast<Word*>(words.data())};
}

}  // namespace

std::shared_ptr<const DeviceModel> ModelBuffers::of(const SharedModel& model) {
    const std::scoped_lock lock(mutex_);
    if (const auto known = uploaded_.find(model); known != uploaded_.end()) return known->second;
    std::erase_if(uploaded_, [](const auto& entry) { return entry.first.expired(); });

    const cl::Buffer cube = upload(context_, model->table());
    // A kernel argument needs some buffer even where it is never read.
    const auto upload_mask = [&](const std::optional<Mask>& mask) {
        return mask ? upload(context_, mask->words()) : cube;
    };
    return uploaded_[model] = std::make_shared<DeviceModel>(
               DeviceModel{cube, upload_mask(model->front_mask), upload_mask(model->back_mask)});
}

}  // namespace oresight::opencl
