#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <mutex>

#include "service/domain/alarms.hpp"
#include "service/recipe/recipe.hpp"

namespace oresight {

/// A saved pair's files. Any may be removed at any moment.
struct SavedPair {
    Seq seq = 0;
    Path recipe;
    Path result;
    Each<Side, Path> frames;
    bool is_lossy = false;
};

/// Pairs in a folder, as one recording for each recipe. Any thread may ask what it has, and one at a time
/// changes it.
///
/// A pair's result is written last and removed first, so a kill can leave only frames without a result.
/// Taking stock removes those.
class PairShelf {
public:
    static constexpr std::size_t largest_result = 64 * megabyte;

    struct NewPair {
        Seq seq = 0;
        /// Of each of its files, without the extension.
        std::string name;
        std::string_view result;
        /// Each with its extension.
        Each<Side, std::optional<std::pair<Bytes, std::string>>> frames;

        [[nodiscard]] std::uintmax_t bytes() const;
    };

    explicit PairShelf(Path folder) : folder_(std::move(folder)) {}

    /// Once, before any change.
    void take_stock(LingeringAlarm& alarm);
    /// The oldest pairs give way, each after a call of `last_look`. Throws where it cannot be saved.
    void add(const NewPair& pair, const Recipe& recipe, std::uintmax_t quota_bytes,
             const std::function<void(const SavedPair&)>& last_look = {});

    [[nodiscard]] const Path& folder() const { return folder_; }
    [[nodiscard]] std::uintmax_t used_bytes() const { return used_bytes_; }
    /// Newest first.
    [[nodiscard]] std::vector<SavedPair> before(Seq seq, std::size_t limit) const;
    /// Oldest first.
    [[nodiscard]] std::vector<SavedPair> after(Seq seq, std::size_t limit) const;
    [[nodiscard]] bool has(Seq seq) const;
    [[nodiscard]] std::vector<Seq> seqs() const;
    /// Those after `seq` that would have to go for the rest to fit in so many bytes, oldest first.
    [[nodiscard]] std::vector<Seq> seqs_beyond(std::uintmax_t bytes, Seq seq) const;

private:
    struct StoredPair {
        /// The result comes last.
        std::vector<std::string> files;
        std::uintmax_t bytes = 0;
    };

    static SavedPair files_of(Seq seq, const StoredPair& pair);
    void take_stock_of(const Path& recording);
    void prepare(const Path& recording, const Recipe& recipe);
    void remove_oldest(const Path& recording_in_use);
    void remove_if_unused(const Path& recording);
    void count_recipe(const Path& recording);
    void count_pair(Seq seq, StoredPair pair);

    const Path folder_;
    mutable std::mutex stored_mutex_;
    std::multimap<Seq, StoredPair> stored_;
    std::map<Path, std::uintmax_t> recipe_bytes_;
    std::atomic<std::uintmax_t> used_bytes_ = 0;
};

}  // namespace oresight
