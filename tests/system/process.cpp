#include "tests/system/process.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <thread>

namespace oresight::test {

std::string program() {
    const char* other = std::getenv("ORESIGHT_PROGRAM");
    return other != nullptr ? other : ORESIGHT_PROGRAM;
}

void await(const std::string& what, const std::function<bool()>& condition) {
    const auto deadline = std::chrono::steady_clock::now() + patience;
    while (!condition()) {
        if (std::chrono::steady_clock::now() > deadline) throw Error("gave up waiting for {}", what);
        std::this_thread::sleep_for(std::chrono::milliseconds(2));
    }
}

Process::Process(Words command, const Words& environment) {
    command.insert(command.begin(), environment.begin(), environment.end());
    command.insert(command.begin(), "env");
    std::vector<char*> arguments(command.size() + 1);
    std::ranges::transform(command, arguments.begin(), [](std::string& word) { return word.data(); });

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, folder_.write("out", "").c_str(), O_WRONLY, 0);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, folder_.write("err", "").c_str(), O_WRONLY, 0);
    posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);
    const int error = posix_spawnp(&pid_, "env", &actions, nullptr, arguments.data(), environ);
    posix_spawn_file_actions_destroy(&actions);
    if (error != 0) throw std::system_error(error, std::generic_category());
}

Process::~Process() {
    if (status_) return;
    signal(SIGKILL);
    waitpid(pid_, nullptr, 0);
}

void Process::signal(int number) const {
    if (!status_) kill(pid_, number);
}

bool Process::has_ended() {
    if (int status = 0; !status_ && waitpid(pid_, &status, WNOHANG) == pid_) {
        status_ = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    }
    return status_.has_value();
}

int Process::wait() {
    await("a process to end", [this] { return has_ended(); });
    return status_.value();
}

std::vector<Json> Outcome::lines() const {
    std::vector<Json> parsed;
    std::istringstream text(out);
    for (std::string line; std::getline(text, line);) parsed.push_back(Json::parse(line));
    return parsed;
}

Outcome run(Words command, const Words& environment) {
    Process process(std::move(command), environment);
    return {process.wait(), process.out(), process.err()};
}

Outcome oresight(Words arguments, const Words& environment) {
    arguments.insert(arguments.begin(), program());
    return run(std::move(arguments), environment);
}

std::string brief(const Json& result) {
    if (!result.contains("decision")) return result.dump();
    const std::string frame = result.at("frame");
    if (result.at("decision") == "fault") return frame + " " + result.at("error").get<std::string>();
    return fmt::format("{} {} {}", frame, result.at("decision").get<std::string>(),
                       result.at("sum").get<int>());
}

Words briefs(const std::vector<Json>& results) {
    Words lines(results.size());
    std::ranges::transform(results, lines.begin(), brief);
    return lines;
}

}  // namespace oresight::test
