#include "kernels/opencl/frame_slot.hpp"

#include <cstring>

namespace oresight::opencl {

DeviceFrame FrameSlot::reach(const Inspection& inspection) {
    const auto& prefilter = inspection.model->prefilter;
    // A prefilter reads every row, and most of them twice or more, which is too often for a bus.
    const bool stays = prefilter ? memory_.is_shared() : memory_.reads_in_place();
    const auto bytes = inspection.frame.bytes();
    const auto [buffer, offset] = stays ? in_host_memory(bytes) : on_device(bytes);
    return {buffer, {inspection.frame, offset, prefilter}};
}

DeviceBytes FrameSlot::in_host_memory(std::span<const std::uint8_t> bytes) {
    if (auto in_place = memory_.in_place(bytes)) return std::move(*in_place);
    // The driver would make the same copy, but for one thread at a time, and then move every row.
    if (bytes.size() > host_copy_.bytes) host_copy_ = {memory_.allocate(bytes.size()), bytes.size()};
    std::memcpy(host_copy_.memory.get(), bytes.data(), bytes.size());
    return memory_.in_place({host_copy_.memory.get(), bytes.size()}).value();
}

DeviceBytes FrameSlot::on_device(std::span<const std::uint8_t> bytes) {
    if (bytes.size() > device_copy_.bytes) {
        device_copy_ = {cl::Buffer(queue_.getInfo<CL_QUEUE_CONTEXT>(), CL_MEM_READ_ONLY, bytes.size()),
                        bytes.size()};
    }
    queue_.enqueueWriteBuffer(device_copy_.memory, CL_FALSE, 0, bytes.size(), bytes.data());
    return {device_copy_.memory};
}

}  // namespace oresight::opencl
