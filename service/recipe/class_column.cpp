#include "service/recipe/class_column.hpp"

#include <fmt/ranges.h>

#include "service/base/error.hpp"
#include "service/base/text.hpp"
#include "service/domain/result.hpp"

namespace oresight {

std::optional<std::string> ClassColumn::add(Colour colour, std::string_view name) {
    const int number = number_of(name);
    const std::optional<int> earlier = cube_.class_of(colour);
    if (!earlier) cube_.insert(colour, number);
    return earlier.value_or(number) == number ? std::nullopt : std::optional(names_.begin()[*earlier]);
}

int ClassColumn::number_of(std::string_view name) {
    if (const auto known = std::ranges::find(names_, name); known != names_.end()) {
        return static_cast<int>(known - names_.begin());
    }
    const std::string text(name);
    if (text.empty()) throw Error("the class is missing");
    if (text.size() > 64 || printable(text) != text || as_published(text) != text) {
        throw Error(
            "a class's name is at most 64 bytes of UTF-8, with no control characters; save the file as CSV "
            "UTF-8");
    }
    for (const std::string& known : names_) {
        const bool is_same_number =
            parse_number<double>(text) && parse_number<double>(text) == parse_number<double>(known);
        if (lower_case(known) == lower_case(text) || is_same_number) {
            throw Error("'{}' and '{}' may be one class or two; spell them alike, or unlike", known, text);
        }
    }
    if (names_.size() == most_classes) {
        throw Error("a cube has at most {} classes, and '{}' comes after {}", most_classes, text,
                    fmt::join(names_, ", "));
    }
    names_.push_back(text);
    return static_cast<int>(names_.size()) - 1;
}

std::pair<ClassCube, ClassNames> ClassColumn::finish(const ColourCube& cube) const {
    const auto sorted = std::make_shared<std::vector<std::string>>(names_);
    std::ranges::sort(*sorted);
    std::vector<int> numbers(names_.size());
    std::ranges::transform(names_, numbers.begin(), [&](const std::string& name) {
        return static_cast<int>(std::ranges::find(*sorted, name) - sorted->begin());
    });
    ClassCube classes(static_cast<int>(names_.size()));
    cube.for_each(
        [&](Colour colour) { classes.insert(colour, numbers.begin()[cube_.class_of(colour).value()]); });
    return {std::move(classes), sorted};
}

}  // namespace oresight
