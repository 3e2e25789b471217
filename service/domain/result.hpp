#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>

#include "service/base/time.hpp"
#include "service/domain/fault.hpp"
#include "service/domain/names.hpp"
#include "service/domain/piece.hpp"

namespace oresight {

using Seq = std::int64_t;

/// How well a recipe that corrects for the light could do so. The worse comes later.
enum class Lighting { corrected, clipped, lost };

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
    ClassCounts classes{};
    ClassNames class_names;
    /// Null unless the recipe has `pieces`. Copies of a result share them.
    std::shared_ptr<const std::vector<Piece>> pieces;
    /// What `grade` divides by.
    std::uint32_t surface = 0;
    /// Null unless the recipe has a classifier.
    ClassNames piece_classes;
    Lighting lighting = Lighting::corrected;
    /// The camera that shows no piece, where a classifier's recipe has found one in the other.
    std::optional<Side> missed_by;
    /// Its lane has nozzles.
    bool has_shots = false;

    /// The name of the alarm under which the pair itself shows that it is suspect, or nothing.
    [[nodiscard]] std::string_view doubt() const {
        return lighting == Lighting::lost ? "reference_lost" : missed_by ? "pieces_missed" : "";
    }

    /// Empty without a classifier.
    [[nodiscard]] std::string_view class_of(const Piece& piece) const {
        if (!piece_classes) return {};
        return piece.is_unknown ? unknown_class : piece_classes->begin()[piece.class_number];
    }
    [[nodiscard]] bool present() const { return decision != Decision::empty; }
    [[nodiscard]] std::uint32_t sum() const { return sum_front + sum_back; }
    [[nodiscard]] std::span<const Piece> listed_pieces() const {
        return pieces ? std::span(*pieces) : std::span<const Piece>();
    }
    /// Its numbers as those of one piece, which has no place or size.
    [[nodiscard]] Piece whole() const {
        return {.area = area,
                .sum_front = sum_front,
                .sum_back = sum_back,
                .surface = surface,
                .classes = classes,
                .decision = decision};
    }
    /// What the accept limits have judged: its pieces, or else its one stone.
    [[nodiscard]] std::vector<Piece> judged() const {
        return pieces ? *pieces : present() ? std::vector{whole()} : std::vector<Piece>();
    }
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
    /// It is a second result for a stream's last strip, with the pieces that were open when the stream broke
    /// off.
    bool is_closing = false;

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

/// Those of a result on one stone, in their order.
std::vector<std::string> field_names(bool is_live);

}  // namespace oresight
