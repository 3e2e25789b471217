#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "service/base/error.hpp"
#include "service/base/files.hpp"
#include "service/base/names.hpp"
#include "service/base/time.hpp"

namespace YAML {
class Node;
}

namespace oresight {

/// A value in a YAML file, read strictly. Every `Error` names the file, the line and the key.
class YamlValue {
public:
    struct Key {
        std::string_view name;
        std::function<void(const YamlValue&)> read;
        bool is_required = false;
    };
    static constexpr bool required = true;

    static YamlValue load(const Path& file);

    /// Reads a mapping, in the order of `keys`. An unknown or repeated key is an error.
    void read_keys(const std::vector<Key>& keys) const;
    [[nodiscard]] std::vector<std::pair<std::string, YamlValue>> entries() const;
    /// A single value counts as a list of one.
    [[nodiscard]] std::vector<YamlValue> items() const;

    [[nodiscard]] std::string text() const;
    /// Relative to the file's folder.
    [[nodiscard]] Path path() const { return folder() / text(); }
    [[nodiscard]] Path folder() const { return file_.parent_path(); }
    [[nodiscard]] bool boolean() const;
    [[nodiscard]] double non_negative() const;
    /// Both ends are allowed.
    [[nodiscard]] double number(double least, double most) const;
    /// From a number of milliseconds, up to a second.
    [[nodiscard]] Clock::duration short_time(double least_ms) const {
        return to_ticks(Seconds(number(least_ms, 1000) / 1000));
    }

    template <typename Integer>
    [[nodiscard]] Integer integer(Integer least, Integer most) const {
        return static_cast<Integer>(
            whole_number(static_cast<std::int64_t>(least), static_cast<std::int64_t>(most)));
    }
    /// Among the enumeration's first `count` values.
    template <typename Enum>
    [[nodiscard]] Enum choice(std::size_t count = names_of<Enum>.size()) const {
        return static_cast<Enum>(index_among(std::span(names_of<Enum>).first(count)));
    }
    [[nodiscard]] std::size_t index_among(std::span<const std::string_view> choices) const;

    [[noreturn]] void refuse(std::string_view cause) const;

    /// Runs `work`, and adds this value's place to its `Error`.
    template <typename Work>
    auto blame(Work work) const {
        try {
            return work();
        } catch (const Error& error) {
            refuse(error.what());
        }
    }

private:
    YamlValue(const YAML::Node& node, Path file, int line, std::string key);
    [[nodiscard]] std::int64_t whole_number(std::int64_t least, std::int64_t most) const;

    std::shared_ptr<const YAML::Node> node_;
    Path file_;
    int line_;
    std::string key_;
};

/// `text` as a YAML scalar, quoted where it has to be.
std::string yaml_scalar(const std::string& text);

}  // namespace oresight
