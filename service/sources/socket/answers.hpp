#pragma once

#include <span>

#include "service/base/statistics.hpp"
#include "service/domain/receipt.hpp"
#include "service/domain/record.hpp"

namespace oresight {

/// Gives the senders who asked their pair's result, once for each connection. One thread at a time uses it.
class Answers {
public:
    using Requesters = Each<Side, std::shared_ptr<Requester>>;

    void give(const Record& record, const Requesters& requesters);
    /// A partner that came too late gets the fault that its pair became.
    void give_again(const std::string& frame, const Requesters& requesters) const;

private:
    struct LoneFrame {
        std::string frame;
        std::string line;
        std::optional<std::uint64_t> told;
    };
    Recent<LoneFrame> lone_frames_{4096};
};

}  // namespace oresight
