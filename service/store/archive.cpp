#include "service/store/archive.hpp"

#include "service/base/priority.hpp"
#include "service/codec/frame_file.hpp"

namespace oresight {
namespace {

/// Both are in that order. An exact pair hides its lossy copy.
template <typename Order>
std::vector<SavedPair> merged(const std::vector<SavedPair>& exact, std::vector<SavedPair> lossy,
                              std::size_t limit, Order order) {
    for (SavedPair& pair : lossy) pair.is_lossy = true;
    std::vector<SavedPair> pairs;
    std::ranges::set_union(exact, lossy, std::back_inserter(pairs), order, &SavedPair::seq, &SavedPair::seq);
    pairs.resize(std::min(pairs.size(), limit));
    return pairs;
}

}  // namespace

Archive::Archive(const Path& state, const std::string& lane, const ArchiveSettings& settings, Alarms& alarms)
    : settings_(settings),
      alarm_({alarms, "evidence_dropped", lane}, std::chrono::minutes(1)),
      exact_(state / "archive" / lane),
      lossy_(state / "lossy" / lane, exact_, settings, {alarms, "lossy_copies_failed", lane}) {
    std::filesystem::create_directories(exact_.folder());
    thread_ = std::jthread([this](const std::stop_token& stop) {
        stand_back_for_verdicts(last_in_line);
        exact_.take_stock(alarm_);
        lossy_.start();
        while (const auto item = waiting_.pop(stop)) {
            --waiting_pairs_;
            try {
                save(*item, stop);
            } catch (const std::exception& error) {
                note_dropped(error.what());
            }
        }
    });
}

bool Archive::wants(const Result& result) {
    const auto is_kept = [this](const Piece& piece) { return settings_.keep[piece.decision]; };
    return (settings_.every > 0 && ++pairs_seen_ % settings_.every == 0) ||
           settings_.keep[result.decision()] ||
           (result.verdict() != nullptr && std::ranges::any_of(result.verdict()->listed_pieces(), is_kept));
}

void Archive::note_dropped(std::string_view cause) {
    ++dropped_;
    alarm_.raise(fmt::format("evidence is being dropped: {}", cause), Clock::now());
}

// A pair has its copy before it goes, so asking for the exact ones first misses none.
std::vector<SavedPair> Archive::before(Seq seq, std::size_t limit) const {
    const auto exact = exact_.before(seq, limit);
    return merged(exact, lossy_.shelf().before(seq, limit), limit, std::greater());
}

std::vector<SavedPair> Archive::after(Seq seq, std::size_t limit) const {
    const auto exact = exact_.after(seq, limit);
    return merged(exact, lossy_.shelf().after(seq, limit), limit, std::less());
}

std::vector<Seq> Archive::seqs() const {
    const std::vector<Seq> exact = exact_.seqs();
    std::vector<Seq> seqs;
    std::ranges::set_union(exact, lossy_.shelf().seqs(), std::back_inserter(seqs));
    return seqs;
}

void Archive::save(const KeptPair& item, const std::stop_token& stop) {
    const Record& record = item.record;
    const std::string result = record.json + '\n';
    // A file's name has at most 255 bytes, and this cuts between characters.
    PairShelf::NewPair pair{
        record.seq, fmt::format("{}_{:.{}}", record.seq, record.frame, record.frame.size() > 200 ? 50 : 200),
        result};
    Each<Side, std::optional<FrameFile>> files;
    for (const Side side : both_sides) {
        if (!item.frames[side]) continue;
        const FrameFile& file = files[side].emplace(item.frames[side]->payload());
        pair.frames[side].emplace(file.bytes(), file.extension());
    }
    if (std::filesystem::space(exact_.folder()).available < settings_.reserve_bytes + pair.bytes()) {
        throw Error("less than the reserve of {} MB would stay free on the disk",
                    settings_.reserve_bytes / megabyte);
    }
    // New evidence comes before copies of the old, and only so much of it can wait.
    const auto has_time = [&, start = Clock::now()] {
        return waiting_pairs_ <= 128 && waiting_pairs_ * pair.bytes() <= 64 * megabyte &&
               (!stop.stop_requested() || Clock::now() - start < std::chrono::seconds(1));
    };
    exact_.add(pair, *item.recipe, settings_.quota_bytes,
               [&](const SavedPair& oldest) { lossy_.take_leaving(oldest, has_time()); });
    lossy_.note_growth();
    ++saved_;
    alarm_.end_if_old(Clock::now());
}

}  // namespace oresight
