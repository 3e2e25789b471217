#pragma once

#include <deque>
#include <list>
#include <map>
#include <mutex>

#include "service/domain/frame.hpp"
#include "service/domain/tally.hpp"
#include "service/store/backlog.hpp"
#include "service/store/journal_reader.hpp"

namespace oresight {

/// The newest published results, in memory, for the clients that keep up and for when the journal cannot
/// be written. Any thread may call it.
class Feed {
public:
    Feed(Seq newest, Backlog::Bounds capacity) : capacity_(capacity), newest_(newest) {}

    void publish(std::span<const SharedRecord> records);
    using Listener = std::function<void(const Record&)>;
    /// While the subscription lasts, `listener` gets each record that is published. It must not block.
    [[nodiscard]] Subscription listen(Listener listener);
    [[nodiscard]] Seq newest() const;
    /// Since the start. It never waits for a listener or a reader.
    [[nodiscard]] Tally tally(const std::string& lane) const;

private:
    friend class FeedReader;
    struct Recent {
        SharedRecord record;
        Clock::time_point published;
    };

    const Backlog::Bounds capacity_;
    const Clock::time_point started_ = Clock::now();
    mutable std::mutex mutex_;
    std::deque<Recent> recent_;
    std::size_t bytes_ = 0;
    Seq newest_;
    std::list<Listener> listeners_;
    mutable std::mutex tally_mutex_;
    std::map<std::string, Tally> tallies_;
};

/// Answers questions from the feed, and from the journal behind it. One thread at a time uses it.
class FeedReader {
public:
    struct Aged {
        SharedRecord record;
        Milliseconds age;
    };

    FeedReader(const Feed& feed, const Path& state) : feed_(feed), journal_(state) {}

    [[nodiscard]] Seq newest_seq() const { return feed_.newest(); }
    /// Gives up to `limit` results after `cursor`, and a line of JSON in place of each run that is gone. The
    /// cursor moves before each call.
    void read_on(Seq& cursor, std::size_t limit, const std::function<void(const Record&)>& take,
                 const std::function<void(const std::string&)>& take_gap);
    std::optional<Aged> newest(const std::optional<std::string>& lane,
                               const std::optional<std::string>& frame);

private:
    struct Page {
        std::vector<SharedRecord> records;
        /// Where there are none: the newest `seq` there was. Any up to it that were asked for are gone.
        Seq newest = 0;
    };
    Page after(Seq seq, std::size_t limit);

    const Feed& feed_;
    JournalReader journal_;
};

}  // namespace oresight
