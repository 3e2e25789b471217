#include "kernels/opencl/frame_memory.hpp"

#include "kernels/host.hpp"

namespace oresight::opencl {

FrameMemory::FrameMemory(cl::Context context, const cl::Device& device, bool always_copy)
    : context_(std::move(context)), queue_(context_, device) {
    if (always_copy) return;
    shares_memory_ = device.getInfo<CL_DEVICE_HOST_UNIFIED_MEMORY>() != 0;
    // Intel's driver copies a buffer whose start or size is not a multiple of a cache line.
    if (constexpr cl_uint intel = 0x8086; device.getInfo<CL_DEVICE_VENDOR_ID>() == intel) alignment_ = 64;
    if (device.getInfo<CL_DEVICE_EXTENSIONS>().find("cl_nv_create_buffer") != std::string::npos) {
        const cl::Platform platform(device.getInfo<CL_DEVICE_PLATFORM>());
        create_in_host_memory_ = reinterpret_cast<CreateBufferNv>(
            clGetExtensionFunctionAddressForPlatform(platform(), "clCreateBufferNV"));
    }
}

cl::Buffer FrameMemory::create_pinned(std::size_t bytes) const {
    if (create_in_host_memory_ == nullptr) return {context_, CL_MEM_READ_ONLY | CL_MEM_ALLOC_HOST_PTR, bytes};
    constexpr cl_bitfield located_in_host = 1;
    cl_int status = CL_SUCCESS;
    cl_mem memory =
        create_in_host_memory_(context_(), CL_MEM_READ_ONLY, located_in_host, bytes, nullptr, &status);
    if (status != CL_SUCCESS) throw cl::Error(status, "clCreateBufferNV");
    return cl::Buffer(memory);
}

HostMemory FrameMemory::allocate(std::size_t bytes) {
    if (shares_memory_) return allocate_pages(bytes);
    const cl::Buffer buffer = create_pinned(bytes);
    auto* start = static_cast<std::uint8_t*>(
        queue_.enqueueMapBuffer(buffer, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, bytes));
    const std::scoped_lock lock(mutex_);
    mappings_[start] = {buffer, bytes};
    return {start, [self = shared_from_this()](std::uint8_t* mapped) { self->release(mapped); }};
}

void FrameMemory::release(std::uint8_t* start) {
    std::unique_lock lock(mutex_);
    const auto mapping = mappings_.extract(start);
    lock.unlock();
    // The C calls do not throw, and a lost device has nothing left to unmap.
    clEnqueueUnmapMemObject(queue_(), mapping.mapped().buffer(), start, 0, nullptr, nullptr);
    clFlush(queue_());
}

std::optional<DeviceBytes> FrameMemory::in_place(std::span<const std::uint8_t> bytes) {
    if (shares_memory_) {
        // Rounding stays within the bytes' own pages.
        const std::size_t lead = reinterpret_cast<std::uintptr_t>(bytes.data()) % alignment_;
        auto* start = const_cast<std::uint8_t*>(bytes.data()) - lead;
        // Intel's driver takes pages that are mapped read-only only where neither side may write the buffer.
        constexpr cl_mem_flags flags = CL_MEM_READ_ONLY | CL_MEM_HOST_NO_ACCESS | CL_MEM_USE_HOST_PTR;
        return DeviceBytes{cl::Buffer(context_, flags, round_up(lead + bytes.size(), alignment_), start),
                           lead};
    }
    if (create_in_host_memory_ == nullptr) return std::nullopt;
    // OpenCL leaves it undefined what a kernel reads from a buffer that is still mapped. This extension's
    // buffers have no second copy that could be stale, and the self-test checks that at each start.
    const std::scoped_lock lock(mutex_);
    const auto after = mappings_.upper_bound(bytes.data());
    if (after == mappings_.begin()) return std::nullopt;
    const auto& [start, mapping] = *std::prev(after);
    const auto offset = static_cast<std::size_t>(bytes.data() - start);
    if (offset + bytes.size() > mapping.bytes) return std::nullopt;
    return DeviceBytes{mapping.buffer, offset};
}

}  // namespace oresight::opencl
