#include "service/daemon/pair_keeper.hpp"

namespace oresight {
namespace {

std::unique_ptr<KeptPair> frames_of(const Pair& pair, std::shared_ptr<Evidence> Finding::*kind) {
    KeptPair kept{.recipe = pair.treatment().recipe};
    for (const Side side : both_sides) {
        if (pair.halves[side]) kept.frames[side] = pair.halves[side]->finding.value().*kind;
    }
    return kept.frames[Side::front] || kept.frames[Side::back] ? std::make_unique<KeptPair>(std::move(kept))
                                                               : nullptr;
}

/// True where it had to, for lack of a frame.
bool drop_if_incomplete(std::unique_ptr<KeptPair>& kept) {
    if (!kept ||
        std::ranges::none_of(kept->frames, [](const auto& frame) { return frame && frame->was_dropped(); })) {
        return false;
    }
    kept.reset();
    return true;
}

/// Half of what a lane may hold as evidence, so that a scratch in view leaves room for the newest strips.
int most_strips_held(const std::unique_ptr<KeptPair>& like) {
    const std::size_t bytes =
        like && like->frames[Side::front] ? like->frames[Side::front]->payload().bytes.size() : 0;
    return static_cast<int>(std::clamp<std::size_t>(64 * megabyte / (bytes + 1), 1, 128));
}

}  // namespace

PairKeeper::Claim PairKeeper::claim(const Pair& pair, const Result& result) {
    Claim claim{.is_wanted = archive_ && archive_->wants(result),
                .reach = pair.reach,
                .stream = pair.stream,
                .ends_preview = pair.treatment().ends_preview};
    if (claim.is_wanted || claim.reach) claim.evidence = frames_of(pair, &Finding::evidence);
    claim.lacks_a_frame = drop_if_incomplete(claim.evidence);
    const bool has_each_frame = std::ranges::all_of(
        pair.halves, [](const SharedHalf& half) { return !half || half->finding->preview; });
    if (pair.treatment().is_preview || has_each_frame) claim.preview = frames_of(pair, &Finding::preview);
    drop_if_incomplete(claim.preview);
    return claim;
}

void PairKeeper::note_published(const Record& record, Claim claim) {
    for (KeptPair* kept : {claim.evidence.get(), claim.preview.get()}) {
        if (kept != nullptr) kept->record = record;
    }
    if (claim.preview) {
        next_preview_.push_back(std::move(*claim.preview));
        if (claim.ends_preview || !has_preview_) {
            preview_.set(std::make_shared<std::vector<KeptPair>>(
                claim.ends_preview ? std::exchange(next_preview_, {}) : next_preview_));
        }
        has_preview_ = has_preview_ || claim.ends_preview;
    } else if (claim.ends_preview) {
        has_preview_ = has_preview_ || !next_preview_.empty();
        next_preview_.clear();
    }
    if (!archive_) return;
    if (claim.stream != 0) return keep_strip(record, std::move(claim));
    save(claim);
}

void PairKeeper::keep_strip(const Record& record, Claim claim) {
    auto& [strips, wants_next, last_seq] = streams_[claim.stream];
    last_seq = record.seq;
    const auto keep_last = [&held = strips](int count) {
        while (std::ssize(held) > count) held.pop_front();
    };
    if (claim.reach) keep_last(claim.reach->listed);
    if (claim.is_wanted) std::ranges::for_each(strips, [this](Claim& earlier) { save(earlier); });
    if (!claim.reach) {
        streams_.erase(claim.stream);
        return;
    }
    const int most = std::min(claim.reach->open, most_strips_held(claim.evidence));
    if (std::exchange(wants_next, claim.is_wanted) || claim.is_wanted) save(claim);
    strips.push_back(std::move(claim));
    keep_last(most);
    if (streams_.size() > 2) {
        streams_.erase(
            std::ranges::min_element(streams_, {}, [](const auto& entry) { return entry.second.last_seq; }));
    }
}

void PairKeeper::save(Claim& claim) {
    if (std::exchange(claim.lacks_a_frame, false)) {
        archive_->note_dropped("pairs come faster than they can be saved");
    }
    if (const auto evidence = std::move(claim.evidence)) archive_->add(std::move(*evidence));
}

void PairKeeper::finish() {
    streams_.clear();
    archive_.reset();
}

}  // namespace oresight
