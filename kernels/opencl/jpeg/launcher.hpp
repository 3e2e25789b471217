#pragma once

#include "kernels/opencl/program.hpp"

namespace oresight::opencl {

inline cl_int2 as_int2(Size size) {
    return {{size.width, size.height}};
}

/// Runs the kernels of one program in order, each once for each place of a plane.
class Launcher {
public:
    explicit Launcher(cl::Program program)
        : program_(std::move(program)), context_(program_.getInfo<CL_PROGRAM_CONTEXT>()), queue_(context_) {}

    /// The kernel's first argument is the plane's size.
    template <typename... Arguments>
    void run(const std::string& name, Size plane, const Arguments&... arguments) {
        cl::Kernel& kernel = kernels_.try_emplace(name, program_, name.c_str()).first->second;
        set_arguments(kernel, as_int2(plane), arguments...);
        // With a size of its own choice, PoCL would compile each kernel again for each picture.
        constexpr int group_width = 16;
        constexpr int group_height = 4;
        queue_.enqueueNDRangeKernel(kernel, cl::NullRange,
                                    {static_cast<std::size_t>(round_up(plane.width, group_width)),
                                     static_cast<std::size_t>(round_up(plane.height, group_height))},
                                    {group_width, group_height});
    }

    template <typename Value = cl_float4>
    [[nodiscard]] cl::Buffer make(Size plane, std::size_t values_a_place = 1) const {
        return {context_, flags_, plane.pixels() * values_a_place * sizeof(Value)};
    }
    [[nodiscard]] cl::Buffer upload(const std::ranges::contiguous_range auto& values) const {
        const auto bytes = std::as_bytes(std::span(values));
        cl::Buffer buffer(context_, flags_, bytes.size());
        queue_.enqueueWriteBuffer(buffer, CL_TRUE, 0, bytes.size(), bytes.data());
        return buffer;
    }
    template <typename Value>
    [[nodiscard]] std::vector<Value> download(const cl::Buffer& buffer) const {
        std::vector<Value> values(buffer.getInfo<CL_MEM_SIZE>() / sizeof(Value));
        queue_.enqueueReadBuffer(buffer, CL_TRUE, 0, values.size() * sizeof(Value), values.data());
        return values;
    }

private:
    /// Otherwise PoCL allocates at the first use, and crashes if it cannot.
    [[nodiscard]] cl_mem_flags buffer_flags() const {
        const cl_device_type type = queue_.getInfo<CL_QUEUE_DEVICE>().getInfo<CL_DEVICE_TYPE>();
        return CL_MEM_READ_WRITE | ((type & CL_DEVICE_TYPE_CPU) != 0 ? CL_MEM_ALLOC_HOST_PTR : 0);
    }

    cl::Program program_;
    cl::Context context_;
    cl::CommandQueue queue_;
    const cl_mem_flags flags_ = buffer_flags();
    std::map<std::string, cl::Kernel> kernels_;
};

}  // namespace oresight::opencl
