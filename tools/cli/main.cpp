#include <unistd.h>

#include <cstdio>
#include <cstdlib>

#include "service/base/log.hpp"
#include "tools/cli/commands.hpp"
#include "tools/cli/output.hpp"

namespace oresight::tools {
namespace {

Exit run_command(int argc, char** argv) {
    CommandLine line(
        {.name = "oresight",
         .version = ORESIGHT_VERSION,
         .description = "Inspects frame pairs from an optical ore sorter.",
         .footer = "Exit status: 0 done; 1 done, but some pairs were faults; 2 nothing could be done."});
    // The help lists them in this order.
    add_serve_command(line.program());
    add_replay_command(line.program());
    add_check_command(line.program());
    add_record_command(line.program());
    add_teach_command(line.program());
    add_explain_command(line.program());
    add_image_command(line.program());
    add_query_command(line.program());
    add_export_command(line.program());
    add_report_command(line.program());
    add_send_command(line.program());
    add_simulate_command(line.program());
    add_sorter_command(line.program());
    add_pulse_command(line.program());
    add_bench_command(line.program());
    add_cameras_command(line.program());
    add_devices_command(line.program());
    return line.run(argc, argv);
}

/// It allocates nothing, since the cause may be a lack of memory.
const char* cause_of(const std::exception& error) {
    if (dynamic_cast<const std::bad_alloc*>(&error) != nullptr) return "there is not enough memory";
    const auto* system = dynamic_cast<const std::system_error*>(&error);
    return system != nullptr && system->code() == std::errc::resource_unavailable_try_again
               ? "cannot start a thread; raise the limit on memory or on tasks"
               : error.what();
}

/// For an exception that ends a thread. All that is stored survives a sudden end.
[[noreturn]] void exit_with_cause() {
    try {
        if (const auto error = std::current_exception()) std::rethrow_exception(error);
    } catch (const std::exception& error) {
        dprintf(STDERR_FILENO, "oresight: %s\n", cause_of(error));
        std::_Exit(static_cast<int>(Exit::failed));
    }
    std::abort();
}

Exit run(int argc, char** argv) {
    std::set_terminate(exit_with_cause);
    try {
        log::start_command_log();
        const Exit exit = run_command(argc, argv);
        flush_output();
        return exit;
    } catch (const std::filesystem::filesystem_error& error) {
        log::error("{}: {}", error.path1().string(), error.code().message());
    } catch (const std::exception& error) {
        log::error("{}", cause_of(error));
    }
    return Exit::failed;
}

}  // namespace
}  // namespace oresight::tools

int main(int argc, char** argv) {
    const auto exit = oresight::tools::run(argc, argv);
    oresight::log::finish();
    std::fflush(nullptr);
    // A driver that hung would hang its exit handlers too.
    std::quick_exit(static_cast<int>(exit));
}
