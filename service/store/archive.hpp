#pragma once

#include <atomic>
#include <map>
#include <thread>

#include "service/base/queue.hpp"
#include "service/domain/alarms.hpp"
#include "service/domain/evidence.hpp"
#include "service/domain/record.hpp"
#include "service/recipe/recipe.hpp"

namespace oresight {

struct ArchiveSettings {
    Each<Decision, bool> keep{};
    /// Also keeps every Nth pair, whatever its decision.
    std::uint64_t every = 0;
    std::uintmax_t quota_bytes = 10'240 * megabyte;
    std::uintmax_t reserve_bytes = 1024 * megabyte;

    friend bool operator==(const ArchiveSettings&, const ArchiveSettings&) = default;
};

/// A published pair with its frames.
struct KeptPair {
    Record record;
    SharedRecipe recipe;
    Each<Side, std::shared_ptr<const Evidence>> frames;
};

/// Saves one lane's chosen pairs as recordings, one for each recipe, on its own thread. Over its quota it
/// removes its oldest pairs, and before it ends it saves what still waits. Any thread may call it.
///
/// A pair's result is written last and removed first, so a kill can leave only frames without a result. The
/// next start removes those.
class Archive {
public:
    static constexpr std::size_t largest_result = 64 * megabyte;

    /// A saved pair's files. Any may be removed at any moment.
    struct Saved {
        Seq seq = 0;
        Path recipe;
        Path result;
        Each<Side, Path> frames;
    };
    struct Counts {
        std::uint64_t saved = 0;
        std::uint64_t dropped = 0;
    };

    Archive(Path folder, const ArchiveSettings& settings, AlarmSwitch alarm);

    /// Ask once for each pair.
    bool wants(const Result& result);
    /// Never blocks. The payloads' own leases bound what can wait here.
    void add(KeptPair item) { waiting_.push(std::move(item)); }
    void note_dropped(std::string_view cause);
    [[nodiscard]] Counts counts() const { return {saved_, dropped_}; }
    /// Newest first.
    [[nodiscard]] std::vector<Saved> before(Seq seq, std::size_t limit) const;
    /// Oldest first.
    [[nodiscard]] std::vector<Saved> after(Seq seq, std::size_t limit) const;
    [[nodiscard]] bool has(Seq seq) const;
    [[nodiscard]] std::vector<Seq> seqs() const;

private:
    struct StoredPair {
        /// The result comes last.
        std::vector<std::string> files;
        std::uintmax_t bytes = 0;
    };

    static Saved files_of(Seq seq, const StoredPair& pair);
    void take_stock();
    void take_stock_of(const Path& recording);
    void save(const KeptPair& item);
    void prepare(const Path& recording, const Recipe& recipe);
    void make_room(std::uintmax_t bytes, const Path& recording);
    void remove_if_unused(const Path& recording);
    void count_recipe(const Path& recording);
    void count_pair(Seq seq, StoredPair pair);

    const Path folder_;
    const ArchiveSettings settings_;
    const AlarmSwitch alarm_;
    std::atomic<std::uint64_t> pairs_seen_ = 0;
    std::atomic<std::uint64_t> saved_ = 0;
    std::atomic<std::uint64_t> dropped_ = 0;
    std::atomic<Clock::time_point> last_drop_;
    Queue<KeptPair> waiting_;

    // Only the archive's thread changes these.
    mutable std::mutex stored_mutex_;
    std::multimap<Seq, StoredPair> stored_;
    std::map<Path, std::uintmax_t> recipe_bytes_;
    std::uintmax_t used_bytes_ = 0;
    std::jthread thread_;
};

}  // namespace oresight
