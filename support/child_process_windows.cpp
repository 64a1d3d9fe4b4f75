#include <atomic>
#include <map>
#include <thread>

#include "support/child_process.hpp"
#include "support/win32.hpp"

namespace gfxcheck {
namespace {

using win32::Handle;

constexpr DWORD pipe_bytes = DWORD{1} << 18U;

// As the C runtime splits a command line: backslashes count double only before a quote.
std::string quoted(const std::string& word) {
  std::string text = "\"";
  size_t backslashes = 0;
  for (const char letter : word) {
    text.append(letter == '"' ? backslashes + 1 : 0, '\\');
    backslashes = letter == '\\' ? backslashes + 1 : 0;
    text += letter;
  }
  return text.append(backslashes, '\\') + "\"";
}

std::wstring block_of(const Environment& environment) {
  std::map<std::wstring, std::wstring> in_order;
  for (const auto& [name, value] : environment) {
    std::wstring upper = win32::wide(name);
    in_order[CharUpperW(upper.data())] = win32::wide(value);
  }
  std::wstring block;
  for (const auto& [name, value] : in_order) {
    block.append(name).append(L"=").append(value).push_back(L'\0');
  }
  return block + L'\0';
}

// One read or write at a time is left under way, so that no call has to wait for it.
struct Transfer {
  Handle done{CreateEventW(nullptr, TRUE, FALSE, nullptr)};
  OVERLAPPED state{.hEvent = done.get()};
  std::vector<std::byte> bytes;
  bool under_way = false;

  void began(BOOL at_once) { under_way = at_once != 0 || GetLastError() == ERROR_IO_PENDING; }

  // How many bytes it moved, if it ends within `wait`.
  std::optional<DWORD> finish(HANDLE pipe, std::chrono::milliseconds wait) {
    DWORD count = 0;
    if (WaitForSingleObject(done.get(), static_cast<DWORD>(wait.count())) != WAIT_OBJECT_0) {
      return std::nullopt;
    }
    under_way = false;
    return GetOverlappedResult(pipe, &state, &count, FALSE) != 0 ? count : 0;
  }
};

// The ends for us and for the child.
std::pair<Handle, Handle> make_channel() {
  static std::atomic<int> made{0};
  const std::wstring name =
      win32::wide(fmt::format(R"(\\.\pipe\gfxcheck-{}-{})", GetCurrentProcessId(), ++made));
  Handle ours = win32::own(CreateNamedPipeW(
      name.c_str(), PIPE_ACCESS_DUPLEX | FILE_FLAG_OVERLAPPED | FILE_FLAG_FIRST_PIPE_INSTANCE,
      PIPE_TYPE_BYTE | PIPE_REJECT_REMOTE_CLIENTS, 1, pipe_bytes, pipe_bytes, 0, nullptr));
  Handle theirs = ours ? win32::own(CreateFileW(name.c_str(), GENERIC_READ | GENERIC_WRITE, 0, nullptr,
                                                OPEN_EXISTING, 0, nullptr))
                       : Handle();
  if (!theirs) {
    throw trouble("cannot make a channel: {}. Try again.", win32::message_of());
  }
  return {std::move(ours), std::move(theirs)};
}

Handle make_job() {
  Handle job(CreateJobObjectW(nullptr, nullptr));
  JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits{};
  limits.BasicLimitInformation.LimitFlags =
      JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION;
  if (!job ||
      SetInformationJobObject(job.get(), JobObjectExtendedLimitInformation, &limits, sizeof limits) == 0) {
    throw trouble("cannot make a job object: {}. Try again.", win32::message_of());
  }
  return job;
}

// The child is in the job from its first moment, and inherits no other child's handles. Boost.Process can do
// neither on Windows, and it quotes arguments that end in a backslash wrongly.
Handle spawn(const Command& command, HANDLE job, HANDLE channel) {
  constexpr DWORD_PTR job_list_attribute = 0x2000d;
  write_file(command.log, {});
  const Handle log = win32::open_shared(command.log, GENERIC_WRITE);
  const Handle input = win32::open_shared(os.null_device, GENERIC_READ);
  std::vector<HANDLE> inherited{log.get(), input.get()};
  Environment environment = command.environment;
  if (channel != nullptr) {
    inherited.push_back(channel);
    environment[command.channel_variable] = std::to_string(HandleToLong(channel));
  }
  for (HANDLE handle : inherited) {
    SetHandleInformation(handle, HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT);
  }
  SIZE_T size = 0;
  InitializeProcThreadAttributeList(nullptr, 2, 0, &size);
  std::vector<std::byte> attributes(size);
  STARTUPINFOEXW start{{.cb = sizeof start,
                        .dwFlags = STARTF_USESTDHANDLES,
                        .hStdInput = input.get(),
                        .hStdOutput = log.get(),
                        .hStdError = log.get()},
                       reinterpret_cast<LPPROC_THREAD_ATTRIBUTE_LIST>(attributes.data())};
  const fs::path program = fs::absolute(command.program).lexically_normal();
  std::string line = quoted(program.string());
  for (const std::string& word : command.arguments) {
    line += " " + quoted(word);
  }
  PROCESS_INFORMATION process{};
  const bool started =
      InitializeProcThreadAttributeList(start.lpAttributeList, 2, 0, &size) != 0 &&
      UpdateProcThreadAttribute(start.lpAttributeList, 0, PROC_THREAD_ATTRIBUTE_HANDLE_LIST,
                                static_cast<void*>(inherited.data()), inherited.size() * sizeof(HANDLE),
                                nullptr, nullptr) != 0 &&
      UpdateProcThreadAttribute(start.lpAttributeList, 0, job_list_attribute, static_cast<void*>(&job),
                                sizeof job, nullptr, nullptr) != 0 &&
      CreateProcessW(program.c_str(), win32::wide(line).data(), nullptr, nullptr, TRUE,
                     EXTENDED_STARTUPINFO_PRESENT | CREATE_UNICODE_ENVIRONMENT | DETACHED_PROCESS,
                     block_of(environment).data(),
                     command.working_folder.empty() ? nullptr : command.working_folder.c_str(),
                     &start.StartupInfo, &process) != 0;
  const DWORD cause = GetLastError();
  DeleteProcThreadAttributeList(start.lpAttributeList);
  if (!started) {
    throw trouble("cannot start {}: {}. Check that it is a program for this machine and may be run.",
                  command.program.string(), win32::message_of(cause));
  }
  CloseHandle(process.hThread);
  return Handle(process.hProcess);
}

bool is_ascii(const fs::path& path) {
  return std::ranges::all_of(path.native(), [](wchar_t letter) { return letter < 0x80; });
}

}  // namespace

std::string Exit::describe() const {
  static const std::map<uint32_t, const char*> meanings{
      {0x80000003, "it reached a breakpoint"},
      {0xc0000005, "an access violation"},
      {0xc0000017, "out of memory"},
      {0xc000001d, "an instruction that this processor lacks"},
      {0xc000007b, "a DLL is damaged, or for another processor"},
      {0xc0000094, "a division by zero"},
      {0xc00000fd, "a stack overflow"},
      {0xc0000135, "a DLL is missing"},
      {0xc0000139, "a DLL is too old to have a function that it needs"},
      {0xc000013a, "it was interrupted"},
      {0xc0000142, "a DLL could not start"},
      {0xc0000374, "a corrupted heap"},
      {0xc0000409, "it aborted, or overran a buffer"},
      {0xe06d7363, "a C++ exception that nothing caught"}};
  const auto status = static_cast<uint32_t>(number);
  return kind == Kind::exception ? fmt::format("ended with NT status {:#010x} ({})", status,
                                               meanings.contains(status) ? meanings.at(status) : "a crash")
                                 : fmt::format("exited with status {}", number);
}

void add_file_argument(Command& command, const fs::path& file) {
  if (is_ascii(file)) {
    return command.arguments.push_back(file.string());
  }
  // A working folder is passed in Unicode, and a file's 8.3 name, where it has one, is ASCII.
  command.working_folder = file.parent_path();
  std::wstring brief(file.native().size() + MAX_PATH, L'\0');
  brief.resize(GetShortPathNameW(file.c_str(), brief.data(), static_cast<DWORD>(brief.size())));
  command.arguments.push_back(
      (is_ascii(file.filename()) || brief.empty() ? file : fs::path(brief)).filename().string());
}

struct ChildProcess::Handles {
  Handle job = make_job();
  Handle process;
  Handle channel;
  Transfer reading;
  Transfer writing;
  std::span<const std::byte> unread;
};

ChildProcess::ChildProcess(const Command& command) : handles_(std::make_unique<Handles>()) {
  auto [ours, theirs] = command.channel_variable.empty() ? std::pair<Handle, Handle>() : make_channel();
  handles_->channel = std::move(ours);
  handles_->process = spawn(command, handles_->job.get(), theirs.get());
}

ChildProcess::~ChildProcess() {
  constexpr DWORD milliseconds_to_die = 2000;
  TerminateJobObject(handles_->job.get(), EXIT_FAILURE);
  WaitForSingleObject(handles_->process.get(), milliseconds_to_die);
  for (Transfer* transfer : {&handles_->reading, &handles_->writing}) {
    if (DWORD count = 0; transfer->under_way) {
      CancelIoEx(handles_->channel.get(), &transfer->state);
      GetOverlappedResult(handles_->channel.get(), &transfer->state, &count, TRUE);
    }
  }
}

size_t ChildProcess::read_some(std::span<std::byte> buffer, std::chrono::milliseconds wait) {
  auto& [job, process, channel, reading, writing, unread] = *handles_;
  if (unread.empty() && !reading.under_way) {
    reading.bytes.resize(pipe_bytes);
    reading.began(ReadFile(channel.get(), reading.bytes.data(), pipe_bytes, nullptr, &reading.state));
  }
  if (reading.under_way) {
    unread = std::span(reading.bytes).first(reading.finish(channel.get(), wait).value_or(0));
  } else if (unread.empty()) {
    std::this_thread::sleep_for(wait);
  }
  const size_t count = std::min(buffer.size(), unread.size());
  std::ranges::copy(unread.first(count), buffer.begin());
  unread = unread.subspan(count);
  return count;
}

size_t ChildProcess::write_some(Bytes bytes, std::chrono::milliseconds wait) {
  Transfer& writing = handles_->writing;
  if (writing.under_way && !writing.finish(handles_->channel.get(), wait)) {
    return 0;
  }
  const auto count = static_cast<DWORD>(std::min<size_t>(bytes.size(), pipe_bytes));
  writing.bytes.assign(bytes.begin(), bytes.begin() + count);
  writing.began(WriteFile(handles_->channel.get(), writing.bytes.data(), count, nullptr, &writing.state));
  if (!writing.under_way) {
    std::this_thread::sleep_for(wait);
  }
  return writing.under_way ? count : 0;
}

std::optional<Exit> ChildProcess::exit() const {
  DWORD status = 0;
  if (WaitForSingleObject(handles_->process.get(), 0) != WAIT_OBJECT_0 ||
      GetExitCodeProcess(handles_->process.get(), &status) == 0) {
    return std::nullopt;
  }
  // A program's own small negative numbers are above the system's statuses.
  const bool is_exception = status >= 0x80000000 && status < 0xffff0000;
  return Exit{is_exception ? Exit::Kind::exception : Exit::Kind::status, static_cast<int>(status)};
}

Activity ChildProcess::activity() const {
  constexpr int units_per_tick = 100'000;
  JOBOBJECT_BASIC_ACCOUNTING_INFORMATION used{};
  QueryInformationJobObject(handles_->job.get(), JobObjectBasicAccountingInformation, &used, sizeof used,
                            nullptr);
  return {static_cast<uint64_t>(used.TotalUserTime.QuadPart + used.TotalKernelTime.QuadPart) / units_per_tick,
          used.TotalPageFaultCount};
}

std::set<fs::path> ChildProcess::libraries() const {
  const std::vector<fs::path> modules = win32::modules_of(handles_->process.get());
  return {modules.begin() + (modules.empty() ? 0 : 1), modules.end()};
}

}  // namespace gfxcheck
