#include "tools/cli/frame_sender.hpp"

#include "service/base/log.hpp"
#include "service/sources/socket/frame_header.hpp"
#include "tools/cli/output.hpp"

namespace oresight::tools {

void send_frame(const Connection& connection, std::uint64_t id, Side side, const Payload& payload,
                bool asks_for_result) {
    FrameHeader header = header_for(id, side, payload);
    if (asks_for_result) header.flags = FrameHeader::asks_for_result;
    connection.send(bytes_in(header), payload.bytes);
}

FrameSender::FrameSender(const std::string& address)
    : connection_(Address::parse(address)),
      replies_(std::async(std::launch::async, [this] { return print_replies(); })) {}

FrameSender::~FrameSender() {
    connection_.finish_sending();
}

FrameSender::Replies FrameSender::print_replies() {
    Replies replies;
    while (const auto line = connection_.receive_line()) {
        if (line->starts_with(R"({"error")")) {
            log::error("the daemon says {}", *line);
            replies.has_faults = true;
            continue;
        }
        print_line(*line);
        std::fflush(stdout);
        ++replies.results;
        replies.has_faults = replies.has_faults || line->find(R"("decision":"fault")") != std::string::npos;
    }
    return replies;
}

Exit FrameSender::finish(std::uint64_t pairs) {
    connection_.finish_sending();
    const Replies replies = replies_.get();
    if (replies.results < pairs) {
        throw Error("the daemon closed the connection after {} of {} results", replies.results, pairs);
    }
    return replies.has_faults ? Exit::some_faults : Exit::done;
}

}  // namespace oresight::tools
