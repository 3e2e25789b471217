#include "service/outlets/results/conversation.hpp"

#include <limits>

#include "service/base/text.hpp"

namespace oresight {
namespace {

constexpr std::int64_t page_size = 256;
constexpr std::int64_t unlimited = std::numeric_limits<std::int64_t>::max();

std::string_view take_word(std::string_view& text) {
    text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
    const std::string_view word = text.substr(0, text.find_first_of(" \t"));
    text.remove_prefix(std::min(word.size() + 1, text.size()));
    return word;
}

std::optional<std::int64_t> take_count(std::string_view& text, std::optional<std::int64_t> if_absent) {
    const std::string_view word = take_word(text);
    const auto number = word.empty() ? if_absent : parse_number<std::int64_t>(word);
    return number >= 0 ? number : std::nullopt;
}

}  // namespace

std::string Conversation::next_output() {
    bool is_following = false;
    try {
        while (!listing_) {
            const auto request = take_request();
            if (!request) break;
            if (std::string reply = answer(*request); !reply.empty()) return reply;
        }
        if (listing_) return list_some();
        is_following = subscription_.has_value();
        std::int64_t left = unlimited;
        return is_following ? page_after(*subscription_, left) : "";
    } catch (const std::exception& error) {
        listing_.reset();
        if (is_following) subscription_.reset();
        return error_line("journal_unreadable", error.what());
    }
}

std::optional<std::string> Conversation::take_request() {
    const std::size_t end = input_.find('\n');
    if (end == std::string::npos && wants_input() && !is_skipping_line_) return std::nullopt;
    std::string request = input_.substr(0, end);
    input_.erase(0, end == std::string::npos ? end : end + 1);
    // An overlong line is answered once, when it passes the limit.
    if (std::exchange(is_skipping_line_, end == std::string::npos)) {
        return is_skipping_line_ ? std::nullopt : std::optional("");
    }
    if (request.ends_with('\r')) request.pop_back();
    return request;
}

std::string Conversation::answer(std::string_view request) {
    if (request.size() >= longest_request) {
        return error_line("too_long",
                          fmt::format("a request must be shorter than {} bytes", longest_request));
    }
    const std::string verb = lower_case(take_word(request));
    const auto is_over = [&] { return trimmed(request).empty(); };
    const auto usage = [](std::string_view form) {
        return error_line("bad_request", fmt::format("expected {}", form));
    };

    if (verb == "latest") {
        const std::string lane(take_word(request));
        return is_over() ? newest(lane.empty() ? std::nullopt : std::optional(lane), std::nullopt)
                         : usage("LATEST [lane]");
    }
    if (verb == "get") {
        const std::string lane(take_word(request));
        if (is_over()) return usage("GET lane frame");
        // A name may have blanks at either end, but more often the request has.
        const bool is_exact = trimmed(request) == request || reader_.newest(lane, std::string(request));
        return newest(lane, std::string(is_exact ? request : trimmed(request)));
    }
    if (verb == "since") {
        const auto seq = take_count(request, std::nullopt);
        const auto limit = take_count(request, unlimited);
        if (!seq || !limit || !is_over()) return usage("SINCE seq [limit], with whole numbers from 0 up");
        const Seq end = reader_.newest_seq();
        listing_ = {std::min(*seq, end), end, *limit};
        return "";
    }
    if (verb == "subscribe") {
        const auto seq = take_count(request, reader_.newest_seq());
        if (!seq || !is_over()) return usage("SUBSCRIBE [seq], with a whole number from 0 up");
        if (subscription_) return error_line("bad_request", "this connection is already subscribed");
        // Such a client knew another journal, and would wait in silence while stones go by.
        if (const Seq end = reader_.newest_seq(); seq > end) {
            return error_line("unknown_seq", fmt::format("the newest seq is only {}", end));
        }
        subscription_ = seq;
        return "";
    }
    if (verb == "status") return is_over() ? status_() + '\n' : usage("STATUS");
    return verb.empty() ? "" : usage("LATEST, GET, SINCE, SUBSCRIBE or STATUS");
}

std::string Conversation::newest(const std::optional<std::string>& lane,
                                 const std::optional<std::string>& frame) {
    const auto found = reader_.newest(lane, frame);
    if (!found) {
        return error_line("not_found", fmt::format("no result{}{}", frame ? " for frame " + *frame : "",
                                                   lane ? " on lane " + *lane : ""));
    }
    const std::string_view json = found->record->json;
    return fmt::format("{},\"age_ms\":{}}}\n", json.substr(0, json.size() - 1), found->age.count());
}

std::string Conversation::list_some() {
    auto& [cursor, end, left] = listing_.value();
    std::string lines = left > 0 ? page_after(cursor, left) : "";
    if (left == 0 || cursor >= end) {
        lines += fmt::format("{{\"end\":true,\"next\":{}}}\n", cursor);
        listing_.reset();
    }
    return lines;
}

std::string Conversation::page_after(Seq& cursor, std::int64_t& left) {
    std::string lines;
    const auto add = [&](const std::string& line) { lines.append(line).push_back('\n'); };
    reader_.read_on(
        cursor, static_cast<std::size_t>(std::min(left, page_size)),
        [&](const Record& record) {
            add(record.json);
            --left;
        },
        add);
    return lines;
}

}  // namespace oresight
