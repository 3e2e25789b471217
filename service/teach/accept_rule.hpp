#pragma once

#include <span>

#include "service/recipe/recipe.hpp"
#include "service/teach/colour_table.hpp"
#include "service/teach/trials.hpp"

namespace oresight::teach {

struct Stone {
    std::string name;
    bool is_good = false;
    std::size_t fold = 0;
    /// What `grade` divides by.
    double pixels = 0;
    Histogram colours;
};
using Stones = std::span<const Stone* const>;

enum class Quantity { grade, sum };

/// Which colours count, and which way. The limit follows from what the kernel then measures.
struct AcceptRule {
    BinSet bins;
    Quantity quantity = Quantity::grade;
    bool lists_good_colours = true;
};

/// A limit on a quantity. Distances from it are on a logarithmic scale, in units of the pieces' spread.
struct Cut {
    double limit = 0;
    double floor = 0;
    double spread = 1;
    bool good_is_above = true;

    /// Positive on the side of the good pieces.
    [[nodiscard]] double margin(double value) const;
    [[nodiscard]] double value_at(double margin) const;
};

/// The limit that parts the classes best and lies farthest from both. `values` belong to `pieces`.
Cut best_cut(Stones pieces, std::span<const double> values, bool good_is_above);

/// Tries the colours of the good pieces, by sum and by grade, and takes what does best on pieces that it has
/// not seen. With `given` bins, only the way to use them is chosen.
AcceptRule choose_rule(Stones pieces, const ColourTable& background, const BinSet* given);

}  // namespace oresight::teach
