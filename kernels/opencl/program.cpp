#include "kernels/opencl/program.hpp"

#include <fmt/core.h>
#include <unistd.h>
#include <xxhash.h>

#include <bit>
#include <fstream>
#include <iterator>
#include <optional>

namespace oresight::opencl {
namespace {

constexpr const char* prelude =
#include "prelude.cl.inc"
    ;
constexpr std::array sources{
#include "inspect.cl.inc"
    ,
#include "convolve.cl.inc"
    ,
#include "resize.cl.inc"
    ,
#include "swatches.cl.inc"
    ,
#include "jpeg.cl.inc"
};
constexpr std::array kernel_names{"inspect", "convolve", "resize", "swatches"};

using Binary = std::vector<unsigned char>;

std::string cache_name(const cl::Device& device, const std::string& source, const std::string& options) {
    const cl::Platform platform(device.getInfo<CL_DEVICE_PLATFORM>());
    const std::string key =
        fmt::format("{}\n{}\n{}\n{}\n{}", source, options, platform.getInfo<CL_PLATFORM_VERSION>(),
                    device.getInfo<CL_DEVICE_NAME>(), device.getInfo<CL_DRIVER_VERSION>());
    return fmt::format("program-{:016x}", XXH3_64bits(key.data(), key.size()));
}

// Drivers crash on a damaged binary, so a cached one starts with a line that holds its checksum.
std::string checksum(const Binary& binary) {
    return std::to_string(XXH3_64bits(binary.data(), binary.size()));
}

std::optional<cl::Program> load(const cl::Context& context, const std::string& options,
                                const std::filesystem::path& path) {
    std::ifstream file(path, std::ios::binary);
    std::string expected;
    std::getline(file, expected);
    const Binary binary(std::istreambuf_iterator<char>(file), {});
    if (checksum(binary) != expected) return std::nullopt;
    try {
        cl::Program program(context, context.getInfo<CL_CONTEXT_DEVICES>(), {binary});
        program.build(options.c_str());
        return program;
    } catch (const cl::Error&) {
        return std::nullopt;
    }
}

void store(const cl::Program& program, const std::filesystem::path& path) {
    const Binary binary = program.getInfo<CL_PROGRAM_BINARIES>().front();
    const std::filesystem::path partial = fmt::format("{}.{}", path.string(), gettid());
    std::error_code ignored;
    std::filesystem::create_directories(path.parent_path(), ignored);
    std::ofstream(partial, std::ios::binary) << checksum(binary) << '\n'
                                             << std::string(binary.begin(), binary.end());
    std::filesystem::rename(partial, path, ignored);
}

cl::Program compile(const cl::Context& context, const std::string& source, const std::string& options) {
    cl::Program program(context, source);
    try {
        program.build(options.c_str());
    } catch (const cl::BuildError& error) {
        const auto logs = error.getBuildLog();
        throw DeviceError("the kernels do not compile: " + (logs.empty() ? describe(error) : logs[0].second));
    }
    return program;
}

cl::Program build(const cl::Context& context, const std::string& source, const std::string& options,
                  const std::filesystem::path& cache) {
    if (cache.empty()) return compile(context, source, options);
    const auto path = cache / cache_name(context.getInfo<CL_CONTEXT_DEVICES>().front(), source, options);
    if (auto cached = load(context, options, path)) return *cached;
    cl::Program program = compile(context, source, options);
    store(program, path);
    return program;
}

cl::Device device_of(const cl::Kernel& kernel) {
    return kernel.getInfo<CL_KERNEL_CONTEXT>().getInfo<CL_CONTEXT_DEVICES>().front();
}

}  // namespace

std::size_t group_size_of(const cl::Kernel& kernel) {
    return kernel.getWorkGroupInfo<CL_KERNEL_COMPILE_WORK_GROUP_SIZE>(device_of(kernel))[0];
}

cl::Kernel Programs::kernel(Source source, const std::string& definitions) {
    cl::Kernel kernel(program(source, definitions), kernel_names.at(static_cast<std::size_t>(source)));
    const std::size_t most = kernel.getWorkGroupInfo<CL_KERNEL_WORK_GROUP_SIZE>(device_of(kernel));
    const std::size_t size = group_size_of(kernel);
    if (size <= most) return kernel;
    if (most == 0) throw DeviceError("it has no room to run the kernels");
    const auto defining = [](std::size_t items) { return fmt::format("-DGROUP_SIZE={}", items); };
    std::string smaller = definitions;
    smaller.replace(smaller.find(defining(size)), defining(size).size(), defining(std::bit_floor(most)));
    return this->kernel(source, smaller);
}

cl::Program Programs::program(Source source, const std::string& definitions) {
    const auto index = static_cast<std::size_t>(source);
    std::unique_lock lock(mutex_);
    cl::Program program = built_[{source, definitions}];
    if (program() == nullptr) {
        // Workers that need another program must not wait for this one.
        lock.unlock();
        program = build(context_, std::string(prelude) + sources.at(index), "-cl-std=CL1.2 -w " + definitions,
                        cache_);
        lock.lock();
        built_[{source, definitions}] = program;
    }
    return program;
}

}  // namespace oresight::opencl
