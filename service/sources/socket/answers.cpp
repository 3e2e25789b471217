#include "service/sources/socket/answers.hpp"

#include <algorithm>

namespace oresight {

void Answers::give(const Record& record, const Requesters& requesters) {
    constexpr std::size_t most_remembered = 4096;
    std::optional<std::uint64_t> told;
    for (const auto& requester : requesters) {
        if (requester && std::exchange(told, requester->connection()) != requester->connection()) {
            requester->answer(record.json);
        }
    }
    if (record.decision != Decision::fault) return;
    lone_frames_.push_back({record.frame, record.json, told});
    if (lone_frames_.size() > most_remembered) lone_frames_.pop_front();
}

void Answers::give_again(const std::string& frame, const Requesters& requesters) const {
    for (const auto& requester : requesters) {
        if (!requester) continue;
        const auto lone =
            std::ranges::find(lone_frames_.rbegin(), lone_frames_.rend(), frame, &LoneFrame::frame);
        if (lone == lone_frames_.rend()) {
            requester->answer(
                error_json("not_found", fmt::format("frame {} came after its pair's fault", frame)));
        } else if (lone->told != requester->connection()) {
            requester->answer(lone->line);
        }
    }
}

}  // namespace oresight
