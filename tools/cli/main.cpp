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
    add_send_command(line.program());
    add_simulate_command(line.program());
    add_bench_command(line.program());
    add_devices_command(line.program());
    return line.run(argc, argv);
}

Exit run(int argc, char** argv) {
    try {
        log::start_command_log();
        const Exit exit = run_command(argc, argv);
        flush_output();
        return exit;
    } catch (const std::filesystem::filesystem_error& error) {
        log::error("{}: {}", error.path1().string(), error.code().message());
    } catch (const std::exception& error) {
        log::error("{}", error.what());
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
