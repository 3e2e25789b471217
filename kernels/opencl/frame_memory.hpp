#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>

#include "kernels/opencl/api.hpp"

namespace oresight::opencl {

/// Where a kernel finds some bytes.
struct DeviceBytes {
    cl::Buffer buffer;
    std::size_t offset = 0;
};

/// Memory that grows to the largest frame.
template <typename Memory>
struct Scratch {
    Memory memory;
    std::size_t bytes = 0;
};

/// Host memory for frames, and the way from there to a kernel. Any thread may call it.
class FrameMemory : public std::enable_shared_from_this<FrameMemory> {
public:
    FrameMemory(cl::Context context, const cl::Device& device, bool always_copy);

    [[nodiscard]] HostMemory allocate(std::size_t bytes);

    /// Nothing where the device cannot read these bytes where they are, so that they must be copied.
    [[nodiscard]] std::optional<DeviceBytes> in_place(std::span<const std::uint8_t> bytes);

    /// True where it can at least read what `allocate` returns.
    [[nodiscard]] bool reads_in_place() const { return shares_memory_ || create_in_host_memory_ != nullptr; }
    /// True where no bus lies between the device and host memory.
    [[nodiscard]] bool is_shared() const { return shares_memory_; }

private:
    /// `cl_nv_create_buffer`, which the Khronos headers do not declare.
    using CreateBufferNv = cl_mem(CL_API_CALL*)(cl_context, cl_mem_flags, cl_bitfield, std::size_t, void*,
                                                cl_int*);
    struct Mapping {
        cl::Buffer buffer;
        std::size_t bytes = 0;
    };

    [[nodiscard]] cl::Buffer create_pinned(std::size_t bytes) const;
    void release(std::uint8_t* start);

    cl::Context context_;
    cl::CommandQueue queue_;
    bool shares_memory_ = false;
    std::size_t alignment_ = 1;
    CreateBufferNv create_in_host_memory_ = nullptr;
    std::mutex mutex_;
    std::map<const std::uint8_t*, Mapping> mappings_;
};

}  // namespace oresight::opencl
