#include <fmt/format.h>

#include "service/base/text.hpp"
#include "service/daemon/config.hpp"
#include "service/net/connection.hpp"
#include "tools/cli/commands.hpp"
#include "tools/cli/output.hpp"

namespace oresight::tools {
namespace {

struct QueryJob {
    std::string address{default_results_address};
    std::vector<std::string> request;
    std::uint64_t count = 0;
};

Exit query(const QueryJob& job) {
    const std::string request = fmt::format("{}\n", fmt::join(job.request, " "));
    const bool subscribes = lower_case(trimmed(request)).starts_with("subscribe");
    Connection connection(Address::parse(job.address));
    connection.send(bytes_of(request));
    if (!subscribes) {
        connection.finish_sending();
        connection.set_receive_timeout(std::chrono::seconds(10));
    }
    std::uint64_t lines = 0;
    while (const auto line = connection.receive_line()) {
        print_line(*line);
        flush_output();
        if (line->starts_with(R"({"error")")) return Exit::failed;
        if (++lines == job.count) return Exit::done;
    }
    if (subscribes || lines == 0) throw Error("{} closed the connection", job.address);
    return Exit::done;
}

}  // namespace

void add_query_command(Command program) {
    Command command = program.subcommand("query", "Ask a running daemon");
    QueryJob& job = command.runs(query);
    command
        .list("request", job.request,
              "LATEST [lane], GET lane frame, SINCE seq [limit], SUBSCRIBE [seq] or STATUS")
        .required();
    command.text("--connect", job.address, "The results port").shows_default();
    command.amount("--count", job.count, "Stop after this many lines; 0 for no limit");
}

}  // namespace oresight::tools
