#include "service/daemon/serve.hpp"

#include "tools/cli/commands.hpp"

namespace oresight::tools {
namespace {

struct ServeJob {
    Path config;
};

Exit serve(const ServeJob& job) {
    run_daemon(job.config);
    return Exit::done;
}

}  // namespace

void add_serve_command(Command program) {
    Command command = program.subcommand("serve", "Run the daemon in the foreground");
    command.path("--config", command.runs(serve).config, "The service configuration").required();
}

}  // namespace oresight::tools
