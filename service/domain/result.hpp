#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>

#include "service/base/time.hpp"
#include "service/domain/fault.hpp"
#include "service/domain/names.hpp"

namespace oresight {

using Seq = std::int64_t;

enum class Decision { accept, reject, empty, fault };
template <>
inline constexpr auto names_of<Decision> = spelled("accept", "reject", "empty", "fault");

/// What an inspected pair measured, and what follows from that.
struct Verdict {
    Decision decision = Decision::empty;
    std::uint32_t span = 0;
    std::uint32_t area = 0;
    std::uint32_t sum_front = 0;
    std::uint32_t sum_back = 0;
    double grade = 0;
    std::string recipe;
    std::string recipe_hash;
    std::string backend;

    [[nodiscard]] bool present() const { return decision != Decision::empty; }
    [[nodiscard]] std::uint32_t sum() const { return sum_front + sum_back; }
};

/// What only a live result has.
struct Publication {
    Seq seq = 0;
    WallTime time;
    std::string lane;
    Microseconds latency{};
    bool late = false;
    /// The frame's id as a number, where it is one.
    std::optional<std::uint64_t> trigger;
    /// Of the pair's earlier frame.
    Clock::time_point exposure;
    /// From then on its stone is past the ejector.
    Clock::time_point due = Clock::time_point::max();
};

struct Result {
    std::string frame;
    std::variant<Verdict, Fault> outcome;
    std::optional<Publication> publication;
    /// The alarm under which it must not be trusted, or empty.
    std::string_view suspect;

    [[nodiscard]] const Verdict* verdict() const { return std::get_if<Verdict>(&outcome); }
    [[nodiscard]] const Fault* fault() const { return std::get_if<Fault>(&outcome); }
    [[nodiscard]] Decision decision() const {
        return verdict() != nullptr ? verdict()->decision : Decision::fault;
    }
};

/// One line of JSON, without its newline.
std::string to_json(const Result& result);

/// A name as clients see it, and so as they will ask for it.
std::string as_published(const std::string& name);

/// The reply to a request or a frame that failed.
std::string error_json(std::string_view code, std::string_view message);
/// The same with its newline.
inline std::string error_line(std::string_view code, std::string_view message) {
    return error_json(code, message) + '\n';
}

enum class CsvColumns { replay, live };
std::string csv_header(CsvColumns columns);
/// Takes a line from `to_json`, which is also what the journal holds.
std::string csv_row(std::string_view json, CsvColumns columns);

}  // namespace oresight
