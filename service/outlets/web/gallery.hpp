#pragma once

#include <deque>
#include <map>

#include "service/base/json.hpp"
#include "service/store/archive.hpp"

namespace oresight::web {

/// Small pictures of a sample of one lane's recent pieces. A rare class keeps its own however many others
/// come. Any thread may call it, but only one at a time adds.
class Gallery {
public:
    /// Takes a preview: one pair, or a stream's strips from the top down.
    void add(std::span<const KeptPair> preview);
    /// The reply of `/api/gallery`.
    [[nodiscard]] Json describe(std::size_t most_of_a_group) const;

private:
    struct Portrait {
        WallTime time;
        Piece piece;
        std::string picture;
    };
    /// A class, and a decision.
    using Group = std::pair<std::string, Decision>;

    void keep(const SharedRecipe& recipe, const Group& group, Portrait portrait);

    Seq last_seq_ = 0;
    mutable std::mutex mutex_;
    SharedRecipe recipe_;
    std::map<Group, std::deque<std::shared_ptr<const Portrait>>> groups_;
};

}  // namespace oresight::web
