#pragma once

#include <atomic>
#include <thread>

#include "service/base/queue.hpp"
#include "service/domain/alarms.hpp"
#include "service/domain/evidence.hpp"
#include "service/domain/record.hpp"
#include "service/store/lossy_tier.hpp"

namespace oresight {

/// A published pair with its frames.
struct KeptPair {
    Record record;
    SharedRecipe recipe;
    Each<Side, std::shared_ptr<const Evidence>> frames;
};

/// Saves one lane's chosen pairs on its own thread. Over its quota the oldest give way to lossy copies, and
/// before it ends it saves what still waits. Any thread may call it.
class Archive {
public:
    struct Counts {
        std::uint64_t saved = 0;
        std::uint64_t dropped = 0;
    };

    Archive(const Path& state, const std::string& lane, const ArchiveSettings& settings, Alarms& alarms);

    /// Ask once for each pair.
    bool wants(const Result& result);
    /// Never blocks. The payloads' own leases bound what can wait here.
    void add(KeptPair item) {
        ++waiting_pairs_;
        waiting_.push(std::move(item));
    }
    void note_dropped(std::string_view cause);
    [[nodiscard]] Counts counts() const { return {saved_, dropped_}; }
    /// Newest first.
    [[nodiscard]] std::vector<SavedPair> before(Seq seq, std::size_t limit) const;
    /// Oldest first.
    [[nodiscard]] std::vector<SavedPair> after(Seq seq, std::size_t limit) const;
    [[nodiscard]] bool has(Seq seq) const { return exact_.has(seq) || lossy_.shelf().has(seq); }
    [[nodiscard]] std::vector<Seq> seqs() const;

private:
    void save(const KeptPair& item, const std::stop_token& stop);

    const ArchiveSettings settings_;
    LingeringAlarm alarm_;
    std::atomic<std::uint64_t> pairs_seen_ = 0;
    std::atomic<std::uint64_t> saved_ = 0;
    std::atomic<std::uint64_t> dropped_ = 0;
    Queue<KeptPair> waiting_;
    std::atomic<std::size_t> waiting_pairs_ = 0;
    PairShelf exact_;
    LossyTier lossy_;
    std::jthread thread_;
};

}  // namespace oresight
