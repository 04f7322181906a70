// Writes intrinsics.txt and library.txt, which mod.rs describes, from the LLVM that it is linked with:
//
//   c++ generate.cpp $(llvm-config-22 --cxxflags --ldflags --libs) -o /tmp/generate && /tmp/generate

#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/IR/DerivedTypes.h"
#include "llvm/IR/Intrinsics.h"
#include "llvm/IR/LLVMContext.h"
#include "llvm/TargetParser/Triple.h"

#include <algorithm>
#include <fstream>
#include <map>

using namespace llvm;

// The attributes of the function, its result and its parameters. Every value is taken to be an `i64`.
static std::string attributes(LLVMContext &context, Intrinsic::ID id) {
  Type *any = Type::getInt64Ty(context);
  auto all = Intrinsic::getAttributes(context, id, FunctionType::get(any, std::vector<Type *>(64, any), false));
  std::string text = all.getFnAttrs().getAsString() + "|" + all.getRetAttrs().getAsString();
  for (unsigned index = 0; index < 64; index++)
    text += "|" + all.getParamAttrs(index).removeAttribute(context, Attribute::ImmArg).getAsString();
  return text.substr(0, text.find_last_not_of('|') + 1);
}

static void intrinsics(std::ostream &out) {
  LLVMContext context;
  std::vector<std::string> sets;
  std::map<std::string, std::map<std::string, std::string>> families;
  for (Intrinsic::ID id = 1; id < Intrinsic::num_intrinsics; id++) {
    std::string set = attributes(context, id);
    size_t number = std::find(sets.begin(), sets.end(), set) - sets.begin();
    if (number == sets.size())
      sets.push_back(set);
    auto [family, rest] = Intrinsic::getBaseName(id).substr(5).split('.');
    families[family.str()][rest.str()] = std::to_string(number) + (Intrinsic::isOverloaded(id) ? "*" : "");
  }
  for (auto &set : sets)
    out << "=" << set << "\n";
  for (auto &[family, members] : families) {
    out << family;
    std::string last, last_set;
    for (auto &[name, set] : members) {
      size_t shared = std::mismatch(name.begin(), name.end(), last.begin(), last.end()).first - name.begin();
      shared = std::min<size_t>(shared, 25);
      out << " " << char('A' + shared) << name.substr(shared) << (set == last_set ? "" : ":" + set);
      last = name, last_set = set;
    }
    out << "\n";
  }
}

static void library(std::ostream &out) {
  const char *systems[][2] = {
      {"gnu", "x86_64-unknown-linux-gnu"}, {"linux", "x86_64-unknown-linux-musl"}, {"android", "aarch64-linux-android30"},
      {"apple", "arm64-apple-macosx14"},   {"freebsd", "x86_64-unknown-freebsd"},  {"msvc", "x86_64-pc-windows-msvc"},
      {"mingw", "x86_64-w64-windows-gnu"}, {"amdgpu", "amdgcn-amd-amdhsa"},        {"nvptx", "nvptx64-nvidia-cuda"},
      {"other", "riscv64-unknown-elf"}};
  std::map<std::string, std::string> holders, names;
  for (auto [system, triple] : systems) {
    TargetLibraryInfoImpl facts{Triple(triple)};
    for (unsigned id = Begin_LibFunc; id < End_LibFunc; id++)
      holders[TargetLibraryInfo::getStandardName(LibFunc(id)).str()] +=
          TargetLibraryInfo(facts).has(LibFunc(id)) ? std::string(system) + " " : "";
  }
  for (auto &[name, having] : holders)
    names[having] += " " + name;
  for (auto &[having, list] : names)
    out << having << ":" << list << "\n";
}

int main() {
  std::ofstream first("intrinsics.txt"), second("library.txt");
  intrinsics(first);
  library(second);
}
