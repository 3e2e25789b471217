#pragma once

#include <mutex>

#include "service/store/journal_reader.hpp"

namespace oresight {

/// The newest published results, in memory, for the clients that keep up and for when the journal cannot
/// be written. Any thread may call it.
class Feed {
public:
    Feed(Seq newest, std::size_t capacity) : capacity_(capacity), newest_(newest) {}

    void publish(std::span<const SharedRecord> records);
    /// `listener` runs after each `publish`, and must not block.
    void set_listener(std::function<void()> listener);
    [[nodiscard]] Seq newest() const;

private:
    friend class FeedReader;
    struct Recent {
        SharedRecord record;
        Clock::time_point published;
    };

    const std::size_t capacity_;
    const Clock::time_point started_ = Clock::now();
    mutable std::mutex mutex_;
    std::deque<Recent> recent_;
    Seq newest_;
    std::function<void()> listener_;
};

/// Answers questions from the feed, and from the journal behind it. One thread at a time uses it.
class FeedReader {
public:
    struct Aged {
        SharedRecord record;
        Milliseconds age;
    };
    struct Page {
        std::vector<SharedRecord> records;
        /// Where there are none: the newest `seq` there was. Any up to it that were asked for are gone.
        Seq newest = 0;
    };

    FeedReader(const Feed& feed, const Path& state) : feed_(feed), journal_(state) {}

    [[nodiscard]] Seq newest_seq() const { return feed_.newest(); }
    Page after(Seq seq, std::size_t limit);
    std::optional<Aged> newest(const std::optional<std::string>& lane,
                               const std::optional<std::string>& frame);

private:
    const Feed& feed_;
    JournalReader journal_;
};

}  // namespace oresight
