#include "tools/cli/command_line.hpp"

#include <fmt/core.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

namespace oresight::tools {

Option Option::required() {
    return Option(option_->required());
}

Option Option::needs(Option other) {
    return Option(option_->needs(other.option_));
}

Option Option::excludes(Option other) {
    return Option(option_->excludes(other.option_));
}

Option Option::one_of(const std::vector<int>& values) {
    return Option(option_->check(CLI::IsMember(values)));
}

Option Option::one_of(const std::vector<std::string>& values) {
    return Option(option_->check(CLI::IsMember(values)));
}

Option Option::within(int least, int most) {
    return Option(option_->check(CLI::Range(least, most)));
}

Option Option::quietly_within(int least, int most) {
    return Option(option_->check(CLI::Range(least, most).description("")));
}

Option Option::comma_separated() {
    return Option(option_->delimiter(',')->allow_extra_args(false));
}

Option Option::shows_default() {
    return Option(option_->capture_default_str());
}

Option Option::shows_default(const std::string& text) {
    return Option(option_->default_str(text));
}

Option Option::value_name(const std::string& name) {
    return Option(option_->type_name(name));
}

Command Command::subcommand(const std::string& name, const std::string& description) {
    return {*app_->add_subcommand(name, description), *exit_};
}

Command Command::group(const std::string& name, const std::string& description) {
    return {*app_->add_subcommand(name, description)->require_subcommand(1), *exit_};
}

void Command::runs(std::function<Exit()> action) {
    app_->callback([exit = exit_, action = std::move(action)] { *exit = action(); });
}

Option Command::flag(const std::string& name, bool& target, const std::string& help) {
    return Option(app_->add_flag(name, target, help));
}

template <typename Integer>
Option Command::integer(const std::string& name, Integer& target, const std::string& help) {
    return Option(app_->add_option(name, target, help));
}
template Option Command::integer(const std::string&, int&, const std::string&);
template Option Command::integer(const std::string&, std::optional<int>&, const std::string&);
template Option Command::integer(const std::string&, std::size_t&, const std::string&);

Option Command::text(const std::string& name, std::string& target, const std::string& help) {
    return Option(app_->add_option(name, target, help));
}

Option Command::list(const std::string& name, std::vector<std::string>& target, const std::string& help) {
    return Option(app_->add_option(name, target, help));
}

Option Command::path(const std::string& name, std::filesystem::path& target, const std::string& help) {
    // CLI11 would end a path at its first space.
    const auto assign = [&target](const std::string& word) { target = word; };
    return parsed(name, assign, help).value_name("PATH");
}

template <typename Number>
Option Command::amount(const std::string& name, Number& target, const std::string& help) {
    return Option(app_->add_option(name, target, help)->check(CLI::Range(0.0, 1e18).description("")))
        .shows_default();
}
template Option Command::amount(const std::string&, double&, const std::string&);
template Option Command::amount(const std::string&, std::uint32_t&, const std::string&);
template Option Command::amount(const std::string&, std::uint64_t&, const std::string&);

Option Command::parsed(const std::string& name, const std::function<void(const std::string&)>& parse,
                       const std::string& help) {
    return Option(app_->add_option_function<std::string>(name, parse, help));
}

CommandLine::CommandLine(const About& about)
    : app_(std::make_unique<CLI::App>(about.description, about.name)) {
    app_->require_subcommand(1);
    app_->set_version_flag("--version", about.name + ' ' + about.version);
    app_->footer(about.footer);
}

CommandLine::~CommandLine() = default;

Exit CommandLine::run(int argc, char** argv) {
    try {
        app_->parse(argc, argv);
    } catch (const CLI::ParseError& error) {
        if (argc == 1) fmt::print(stderr, "{}\n", app_->help());
        return app_->exit(error) == 0 ? Exit::done : Exit::failed;
    }
    return exit_;
}

}  // namespace oresight::tools
