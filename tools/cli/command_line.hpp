#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "service/base/names.hpp"
#include "tools/cli/exit.hpp"

// CLI11 is slow to compile and to lint, so only command_line.cpp includes it.
namespace CLI {
class App;
class Option;
}  // namespace CLI

namespace oresight::tools {

/// A handle to an option of a `CommandLine`. Each call returns the handle again.
class Option {
public:
    explicit Option(CLI::Option* option) : option_(option) {}

    Option required();
    Option needs(Option other);
    Option excludes(Option other);
    Option one_of(const std::vector<int>& values);
    Option one_of(const std::vector<std::string>& values);
    /// Both ends are allowed.
    Option within(int least, int most);
    /// The same, where the help is clearer without the range.
    Option quietly_within(int least, int most);
    /// A list takes its values as a,b,c, and leaves the next word alone.
    Option comma_separated();
    /// The help gives the value that the target has now.
    Option shows_default();
    Option shows_default(const std::string& text);
    /// What the help calls the value.
    Option value_name(const std::string& name);

private:
    CLI::Option* option_;
};

/// A handle to a command of a `CommandLine`. A name without dashes is a positional argument. Parsing writes
/// to the targets, so they belong in the job that `runs` returns.
class Command {
public:
    Command(CLI::App& app, Exit& exit) : app_(&app), exit_(&exit) {}

    Command subcommand(const std::string& name, const std::string& description);
    /// A command that only holds others, of which one must be named.
    Command group(const std::string& name, const std::string& description);

    void runs(std::function<Exit()> action);
    /// The job lives as long as the command line, and goes to `action` once the options have filled it.
    template <typename Job>
    Job& runs(Exit (*action)(const Job&)) {
        const auto job = std::make_shared<Job>();
        runs([job, action] { return action(*job); });
        return *job;
    }

    Option flag(const std::string& name, bool& target, const std::string& help);
    /// For `int`, `std::optional<int>` and `std::size_t`.
    template <typename Integer>
    Option integer(const std::string& name, Integer& target, const std::string& help);
    Option text(const std::string& name, std::string& target, const std::string& help);
    Option list(const std::string& name, std::vector<std::string>& target, const std::string& help);
    Option path(const std::string& name, std::filesystem::path& target, const std::string& help);
    /// Never negative, with its default in the help. For `double`, `std::uint32_t` and `std::uint64_t`.
    template <typename Number>
    Option amount(const std::string& name, Number& target, const std::string& help);
    Option parsed(const std::string& name, const std::function<void(const std::string&)>& parse,
                  const std::string& help);

    /// One of some values of an enumeration, by their `names_of`.
    template <typename Target, typename Choices>
    Option choice(const std::string& name, Target& target, const Choices& choices, const std::string& help) {
        using Enum = typename Choices::value_type;
        std::vector<std::string> names;
        names.reserve(choices.size());
        for (const Enum value : choices) names.emplace_back(name_of(value));
        const auto choose = [&target](const std::string& word) { target = named<Enum>(word).value(); };
        return parsed(name, choose, help).one_of(names);
    }

private:
    CLI::App* app_;
    Exit* exit_;
};

/// Owns the program's commands, their options and their jobs.
class CommandLine {
public:
    struct About {
        std::string name;
        std::string version;
        std::string description;
        std::string footer;
    };

    explicit CommandLine(const About& about);
    ~CommandLine();

    Command program() { return {*app_, exit_}; }
    /// Runs the command that the arguments name, or prints the help or what is wrong with them.
    Exit run(int argc, char** argv);

private:
    std::unique_ptr<CLI::App> app_;
    Exit exit_ = Exit::done;
};

}  // namespace oresight::tools
