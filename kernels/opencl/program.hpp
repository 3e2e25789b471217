#pragma once

#include <filesystem>
#include <map>
#include <mutex>

#include "kernels/opencl/api.hpp"

namespace oresight::opencl {

/// Each but the last has one kernel, of the same name.
enum class Source { inspect, convolve, resize, swatches, jpeg };

/// The GROUP_SIZE with which it was built.
std::size_t group_size_of(const cl::Kernel& kernel);

/// Builds each program once for the context's device, when it is first asked for. A cache that is missing,
/// damaged or read-only costs only time; an empty path means no cache. Any thread may call it.
class Programs {
public:
    Programs(cl::Context context, std::filesystem::path cache)
        : context_(std::move(context)), cache_(std::move(cache)) {}

    [[nodiscard]] const cl::Context& context() const { return context_; }
    /// A kernel object of the caller's own. Where the device has too few registers for the GROUP_SIZE in
    /// `definitions`, it is built with a smaller one, so launch it with `group_size_of`.
    [[nodiscard]] cl::Kernel kernel(Source source, const std::string& definitions);
    [[nodiscard]] cl::Program program(Source source, const std::string& definitions);

private:
    const cl::Context context_;
    const std::filesystem::path cache_;
    std::mutex mutex_;
    std::map<std::pair<Source, std::string>, cl::Program> built_;
};

}  // namespace oresight::opencl
