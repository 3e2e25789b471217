#pragma once

#include <deque>
#include <map>

#include "service/base/guarded.hpp"
#include "service/pipeline/pair.hpp"
#include "service/store/archive.hpp"

namespace oresight {

/// Takes the frames of a lane's pairs to its archive, and to the page. A stream's piece lies on several
/// strips, so those are held until it is known whether they are wanted.
class PairKeeper {
public:
    /// What is kept of one pair until its result is published.
    struct Claim {
        bool is_wanted = false;
        /// Null where it has no frames, or there was no room for them.
        std::unique_ptr<KeptPair> evidence;
        bool lacks_a_frame = false;
        std::optional<Pair::Reach> reach;
        std::uint64_t stream = 0;
        std::unique_ptr<KeptPair> preview;
        bool ends_preview = false;
    };

    /// With no archive, it keeps only previews.
    explicit PairKeeper(std::shared_ptr<Archive> archive) : archive_(std::move(archive)) {}

    /// The lane calls it, one thread at a time.
    [[nodiscard]] Claim claim(const Pair& pair, const Result& result);
    /// The recorder's thread calls it, in the same order.
    void note_published(const Record& record, Claim claim);
    /// Waits for the evidence that is still to be saved.
    void finish();

    // Any thread may call these.
    [[nodiscard]] std::shared_ptr<const Archive> archive() const { return archive_; }
    /// One pair, or a stream's strips from the top down.
    [[nodiscard]] std::vector<KeptPair> preview() const { return *preview_.get(); }

private:
    struct HeldStream {
        std::deque<Claim> strips;
        /// A recording's last strip also lists the pieces that are open, so a wanted one must not be the
        /// last.
        bool wants_next = false;
        Seq last_seq = 0;
    };

    void keep_strip(const Record& record, Claim claim);
    void save(Claim& claim);

    std::shared_ptr<Archive> archive_;
    /// By their number. A lane has two at most: its live one, and one of files from before its start.
    std::map<std::uint64_t, HeldStream> streams_;
    std::vector<KeptPair> next_preview_;
    /// Its readers stand back for verdicts, and so copy nothing under the lock.
    Guarded<std::shared_ptr<const std::vector<KeptPair>>> preview_{std::make_shared<std::vector<KeptPair>>()};
    bool has_preview_ = false;
};

}  // namespace oresight
