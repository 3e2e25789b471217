#pragma once

#include "service/domain/piece.hpp"

namespace oresight {

/// Collects the classes that a cube file gives its colours.
class ClassColumn {
public:
    /// Returns the class that the colour has already, where that is another. Throws `Error` for a bad name,
    /// or one too many.
    [[nodiscard]] std::optional<std::string> add(Colour colour, std::string_view name);

    /// Numbered alphabetically, so that the order of the rows does not matter. `cube` has the colours that
    /// were added.
    [[nodiscard]] std::pair<ClassCube, ClassNames> finish(const ColourCube& cube) const;

private:
    int number_of(std::string_view name);

    /// These two number the classes as they came.
    std::vector<std::string> names_;
    ClassCube cube_{most_classes};
};

}  // namespace oresight
