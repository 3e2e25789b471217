#pragma once

#include <functional>
#include <string>

#include "service/store/feed.hpp"

namespace oresight {

/// What one client of the results port is owed, apart from how the bytes travel.
class Conversation {
public:
    static constexpr std::size_t longest_request = 1024;
    using Status = std::function<std::string()>;

    Conversation(FeedReader& reader, const Status& status) : reader_(reader), status_(status) {}

    void receive(std::string_view bytes) { input_ += bytes; }
    /// A last request needs no newline.
    void end_input() { input_ += '\n'; }
    [[nodiscard]] bool wants_input() const { return input_.size() <= longest_request; }
    [[nodiscard]] bool is_subscribed() const { return subscription_.has_value(); }

    /// The next few lines, or none for now. A client that reads slowly costs only its place in the feed.
    std::string next_output();

private:
    struct Listing {
        Seq cursor = 0;
        Seq end = 0;
        std::int64_t left = 0;
    };

    std::optional<std::string> take_request();
    std::string answer(std::string_view request);
    std::string newest(const std::optional<std::string>& lane, const std::optional<std::string>& frame);
    std::string list_some();
    /// Moves `cursor` past the lines that it returns, and counts the results among them off `left`.
    std::string page_after(Seq& cursor, std::int64_t& left);

    FeedReader& reader_;
    const Status& status_;
    std::string input_;
    bool is_skipping_line_ = false;
    std::optional<Listing> listing_;
    std::optional<Seq> subscription_;
};

}  // namespace oresight
