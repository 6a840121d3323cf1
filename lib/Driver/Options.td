//===- Options.td - The command line of gpu-rewrite --------*- tablegen -*-===//

include "llvm/Option/OptParser.td"

class Switch<string name, string help> : Flag<["--"], name>, HelpText<help>;

// Takes both `--name=value` and `--name value`.
multiclass Value<string name, string values, string help> {
  def NAME : Joined<["--"], name # "=">, MetaVarName<values>, HelpText<help>;
  def : Separate<["--"], name>, Alias<!cast<Joined>(NAME)>;
}

defm Float : Value<"float", "keep|promotions|compute",
                   "Which doubles may become floats (default: compute)">;
defm Int : Value<"int", "keep|compute",
                 "Which 64-bit integers may become 32-bit (default: compute)">;
defm Math : Value<"math", "accurate|fast|fastest",
                  "When intrinsics replace math functions (default: fast)">;
def Force : Switch<"force", "Narrow floats despite the costs and the rules">;
def NoRewrite : Switch<"no-rewrite", "Change nothing: the baseline">;
defm TargetGpu : Value<"target-gpu", "<card>",
                       "The card or architecture whose costs decide what pays">;
defm Kernel : Value<"kernel", "<name>",
                    "Start only from this function; may be repeated">;
defm Exclude : Value<"exclude", "<name or glob>",
                     "Leave this function, file or folder alone; may be repeated">;
def Explain : Switch<"explain", "Print a remark for every decision">;

def Database : JoinedOrSeparate<["-"], "p">, MetaVarName<"<folder>">,
               HelpText<"Take files and flags from its compile_commands.json">;
def : Joined<["-"], "p=">, Alias<Database>;
defm Root : Value<"root", "<folder>", "Edit nothing outside this folder">;
def Jobs : JoinedOrSeparate<["-"], "j">, MetaVarName<"<count>">,
           HelpText<"Work on this many files at once (default: one a core)">;

defm Config : Value<"config", "<file>",
                    "Steer by this file (default: the nearest .gpu-rewrite)">;
defm Report : Value<"report", "<file>",
                    "Write every decision as .json, .sarif or .html">;

def Fix : Switch<"fix", "audit: mend accidental promotions in place">;
defm Baseline : Value<"baseline", "<file>",
                      "audit: accept the promotions that this file records">;
def UpdateBaseline : Switch<"update-baseline",
                            "audit: record the promotions afresh">;

def Output : JoinedOrSeparate<["-"], "o">, MetaVarName<"<file>">,
             HelpText<"Write to this file, or with '-' to standard output">;
defm OutDir : Value<"out-dir", "<folder>",
                    "rewrite: mirror the edited tree in this folder">;
def Diff : Switch<"diff", "rewrite: print a patch">;
def InPlace : Flag<["-"], "i">, HelpText<"rewrite: edit the files in place">;

defm ExportFixes : Value<"export-fixes", "<file>",
                         "Write the edits for clang-apply-replacements">;

defm Emit : Value<"emit", "<kind>",
                  "compile: exe (default), obj, ptx, cubin, fatbin, mlir or llvm">;
defm Arch : Value<"arch", "sm_90,...",
                  "The GPU architectures to compile for (default: sm_75)">;
defm Device : Value<"device", "auto|cuda|cpu|emulator",
                    "run: where to run (default: auto)">;
defm Stats : Value<"stats", "<file>",
                   "run: write what each launch executed, as JSON">;
defm Timeout : Value<"timeout", "<seconds>",
                     "run: end a kernel that runs for longer">;
defm Arg : Value<"arg", "<text>",
                 "run: an argument for the program; may be repeated">;
defm CudaPath : Value<"cuda-path", "<folder>", "The CUDA toolkit to use">;

def Help : Switch<"help", "Print this help">;
def : Flag<["-"], "h">, Alias<Help>;
def Version : Switch<"version", "Print the version">;
