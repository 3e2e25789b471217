#pragma once

#include <limits>
#include <optional>
#include <span>
#include <string>

namespace oresight::teach {

/// Cross-validation holds out each of so many stretches of a recording in turn. Neighbouring frames look
/// alike, and so stay together.
inline constexpr std::size_t folds = 5;

/// How a piece fared under a recipe that was taught without it.
struct Trial {
    /// That of a piece which no limit accepts.
    static constexpr double hopeless = -std::numeric_limits<double>::infinity();

    std::string name;
    bool is_good = false;
    /// How far it lay on the accepted side of the limit.
    double margin = hopeless;
    bool was_found = true;
    bool had_its_class = false;

    [[nodiscard]] bool was_accepted() const { return margin >= 0; }
    [[nodiscard]] bool was_right() const { return was_found && was_accepted() == is_good; }
};

/// What became of the good pieces, or of the bad ones.
struct Fates {
    int accepted = 0;
    int rejected = 0;
    int missed = 0;

    [[nodiscard]] int found() const { return accepted + rejected; }
    [[nodiscard]] int all() const { return found() + missed; }
};

/// In every figure, a piece that was missed is lost.
struct Figures {
    /// With the limit moved by `shift` towards the good pieces.
    explicit Figures(std::span<const Trial> trials, double shift = 0);

    [[nodiscard]] double recovery() const;
    [[nodiscard]] double purity() const;
    [[nodiscard]] double balanced_accuracy() const;
    /// Whether the pieces that were found were judged clearly better than by guessing.
    [[nodiscard]] bool shows_separation() const;
    /// Of the good pieces or of the bad ones, whichever is larger.
    [[nodiscard]] double missed_share() const;

    Fates good;
    Fates bad;
};

/// What the user asks of the limit, as shares.
struct Aim {
    std::optional<double> purity;
    std::optional<double> recovery;
};

/// How far the limit must move towards the good pieces to meet the aim at the least cost. Throws `Error`,
/// with what can be had, where none does.
double shift_for(const Aim& aim, std::span<const Trial> trials);

}  // namespace oresight::teach
