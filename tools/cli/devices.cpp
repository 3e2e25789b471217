#include "kernels/cpu/cpu_backend.hpp"
#include "service/base/files.hpp"
#include "service/base/text.hpp"
#include "service/pipeline/backend_choice.hpp"
#include "tools/cli/commands.hpp"
#include "tools/cli/output.hpp"

namespace oresight::tools {
namespace {

Exit devices() {
    print_line(fmt::format("cpu       {}", make_cpu_backend()->device()));
    bool has_gpu = false;
    int number = 0;
    for (const opencl::Device& device : opencl::find_devices()) {
        has_gpu = has_gpu || device.kind == opencl::DeviceKind::gpu;
        print_line(
            fmt::format("opencl {:<2} {} ({}, {} MB)", ++number, device.name,
                        spelled("GPU", "accelerator", "processor").at(static_cast<std::size_t>(device.kind)),
                        device.memory_bytes / megabyte));
        print_line(fmt::format("          {}, driver {}", device.platform, device.driver));
        flush_output();
        try {
            open_device(device);
            print_line("          usable: it passed the self-test");
        } catch (const DeviceError& error) {
            print_line(fmt::format("          unusable: {}", error.what()));
        }
    }
    if (!has_gpu) {
        print_line(fmt::format("\nOpenCL offers no GPU. If there should be one: {}.", opencl::why_no_gpu()));
    }
    return Exit::done;
}

}  // namespace

void add_devices_command(Command program) {
    program.subcommand("devices", "List the back ends, and say why a device is unusable").runs(devices);
}

}  // namespace oresight::tools
