#include "service/sources/socket/answers.hpp"

#include <algorithm>

namespace oresight {

void Answers::give(const Record& record, const Requesters& requesters) {
    std::optional<std::uint64_t> told;
    for (const auto& requester : requesters) {
        if (requester && std::exchange(told, requester->connection()) != requester->connection()) {
            requester->answer(record.json);
        }
    }
    if (record.decision == Decision::fault) lone_frames_.add({record.frame, record.json, told});
}

void Answers::give_again(const std::string& frame, const Requesters& requesters) const {
    const auto& known = lone_frames_.values();
    for (const auto& requester : requesters) {
        if (!requester) continue;
        const auto lone = std::ranges::find(known.rbegin(), known.rend(), frame, &LoneFrame::frame);
        if (lone == known.rend()) {
            requester->answer(
                error_json("not_found", fmt::format("frame {} came after its pair's fault", frame)));
        } else if (lone->told != requester->connection()) {
            requester->answer(lone->line);
        }
    }
}

}  // namespace oresight
