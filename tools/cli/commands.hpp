#pragma once

#include <optional>
#include <string>
#include <vector>

#include "service/base/files.hpp"
#include "service/codec/decode.hpp"
#include "service/domain/result.hpp"
#include "service/pipeline/backend_choice.hpp"
#include "service/simulation/mishap.hpp"

/// The subcommands. Each throws where nothing can be done.
namespace oresight::tools {

enum class Exit { done = 0, some_faults = 1, failed = 2 };

enum class Format { table, jsonl, csv };

struct RecordingJob {
    Path recording;
    Path recipe;
    BackendSettings backend;
    Format format = Format::jsonl;
};
struct ReplayJob : RecordingJob {
    Path accept;
    Path reject;
    Path against;
    Path report;
    std::string shard;
};
Exit replay(const ReplayJob& job);

struct TeachJob {
    Path accept;
    Path reject;
    Path empty;
    Path out;
    Path painted;
    Path colours;
    std::string colours_where;
    Decoding decoding;
    std::optional<FilterKind> prefilter;
    int prefilter_size = 3;
    bool overwrites = false;
};
Exit run_teach(const TeachJob& job);

struct ExplainJob {
    Path recording;
    std::string frame;
    Path recipe;
    Path out;
};
Exit explain(const ExplainJob& job);

struct ImageJob {
    Stage stage;
    Path in;
    Path out;
    Decoding decoding;
    BackendSettings backend;
    Format format = Format::jsonl;
    std::size_t runs = 1;
};
Exit run_image(const ImageJob& job);

struct RecordJob {
    Path folder;
    std::string address = "127.0.0.1:7451";
    std::vector<std::string> allow;
    int cameras = 2;
    std::uint64_t pairs = 0;
};
Exit record(const RecordJob& job);

struct BenchJob : RecordingJob {
    std::vector<std::string> cases;
    double seconds = 1;
    bool avoids_avx512 = false;
};
std::vector<std::string> bench_case_names();
Exit run_bench(const BenchJob& job);

struct CheckJob {
    Path config;
    Path recipe;
    Path recording;
    bool skips_device = false;
};
Exit check(const CheckJob& job);

Exit devices();

struct QueryJob {
    std::string address;
    std::vector<std::string> request;
    std::uint64_t count = 0;
};
Exit query(const QueryJob& job);

struct SendJob {
    Path recording;
    std::string address;
    double rate = 0;
};
Exit send(const SendJob& job);

struct SimulateJob {
    Path folder;
    std::string address;
    std::uint64_t pairs = 20;
    std::uint64_t first_id = 1;
    double rate = 0;
    Size size{1936, 1456};
    int cameras = 2;
    std::uint32_t seed = 1;
    std::uint64_t drop_every = 0;
    std::optional<Decision> only;
    std::optional<Mishap> mishap;
    Side mishap_side = Side::front;
    std::uint64_t mishap_after = 0;
};
Exit simulate(const SimulateJob& job);

struct ExportJob {
    Path config;
    Path state;
    std::string from;
    std::string to;
    std::string lane;
    Format format = Format::csv;
};
Exit export_results(const ExportJob& job);

}  // namespace oresight::tools

template <>
inline constexpr auto oresight::names_of<oresight::tools::Format> = spelled("table", "jsonl", "csv");
