include "llvm/Option/OptParser.td"

// The commands that take an option.
def ForRewrite : OptionVisibility;
def ForCompile : OptionVisibility;
def ForRun : OptionVisibility;
def ForAudit : OptionVisibility;
def ForCheck : OptionVisibility;
def ForTune : OptionVisibility;
def ForLaunch : OptionVisibility;
def ForDoctor : OptionVisibility;

class Switch<string name, string help> : Flag<["--"], name>, HelpText<help>;

// Takes both `--name=value` and `--name value`.
multiclass Value<string name, string values, string help> {
  def NAME : Joined<["--"], name # "=">, MetaVarName<values>, HelpText<help>;
  def : Separate<["--"], name>, Alias<!cast<Joined>(NAME)>;
}

let Visibility = [ForRewrite, ForCompile, ForRun, ForCheck, ForTune, ForLaunch] in {
  defm Float : Value<"float", "keep|promotions|compute|storage",
                     "Which doubles may become floats (default: compute)">;
  defm Int : Value<"int", "keep|compute|storage",
                   "Which 64-bit integers may become 32-bit (default: compute)">;
  defm Math : Value<"math", "accurate|fast|fastest",
                    "When intrinsics replace math functions (default: fast)">;
  def All : Switch<"all", "Narrow buffers too: --float=storage --int=storage">;
  def Force : Switch<"force", "Narrow floats despite the costs and the rules">;
}

let Visibility = [ForRewrite, ForCompile, ForRun, ForLaunch] in
def NoRewrite : Switch<"no-rewrite", "Change nothing: the baseline">;

let Visibility = [ForRewrite, ForCompile, ForRun, ForAudit, ForCheck, ForLaunch] in
defm Kernel : Value<"kernel", "<name>", "Start only from this function; may be repeated">;

let Visibility = [ForRewrite, ForCompile, ForRun, ForAudit, ForCheck, ForTune, ForLaunch] in {
  defm TargetGpu : Value<"target-gpu", "<card>",
                         "The card or architecture whose costs decide what pays">;
  def Explain : Switch<"explain", "Print a remark for every decision">;
  defm Config : Value<"config", "<file>", "Steer by this file (default: the nearest .gpu-rewrite)">;
  defm Report : Value<"report", "<file>", "Write every decision as .json, .sarif or .html">;
}

let Visibility = [ForCompile, ForRun, ForCheck, ForTune, ForLaunch] in
defm LoadPassPlugin : Value<"load-pass-plugin", "<file>",
                            "Run this library's MLIR passes on the kernels; may be repeated">;

let Visibility = [ForCompile, ForLaunch] in
def NoBodies : Switch<"no-bodies", "Leave out of an object the IR that other files' kernels need">;

let Visibility = [ForRewrite, ForAudit] in {
  def Database : JoinedOrSeparate<["-"], "p">, MetaVarName<"<folder>">,
                 HelpText<"Take files and flags from its compile_commands.json">;
  def : Joined<["-"], "p=">, Alias<Database>;
  defm Root : Value<"root", "<folder>", "Edit nothing outside this folder">;
  defm Exclude : Value<"exclude", "<name or glob>",
                       "Leave this function, file or folder alone; may be repeated">;
  defm ExportFixes : Value<"export-fixes", "<file>", "Write the edits for clang-apply-replacements">;
}

let Visibility = [ForRewrite, ForAudit, ForTune] in
def Jobs : JoinedOrSeparate<["-"], "j">, MetaVarName<"<count>">,
           HelpText<"Work on this many files or trials at once (default: one a core)">;

let Visibility = [ForRewrite] in {
  defm OutDir : Value<"out-dir", "<folder>", "Mirror the edited tree in this folder">;
  def Diff : Switch<"diff", "Print a patch">;
  def InPlace : Flag<["-"], "i">, HelpText<"Edit the files in place">;
  defm SavePlan : Value<"save-plan", "<file>",
                        "Edit nothing, and save how --all narrows buffers for 'launch'">;
}

let Visibility = [ForRewrite, ForCompile, ForTune] in
def Output : JoinedOrSeparate<["-"], "o">, MetaVarName<"<file>">,
             HelpText<"Write to this file, or with '-' to standard output">;

let Visibility = [ForCompile] in
defm Emit : Value<"emit", "<kind>", "exe (default), obj, ptx, cubin, fatbin, mlir or llvm">;

let Visibility = [ForRun] in
defm Stats : Value<"stats", "<file>", "Write what each launch executed, as JSON">;

let Visibility = [ForRun, ForCheck, ForTune] in {
  defm Device : Value<"device", "auto|cuda|cpu|emulator", "Where to run (default: auto)">;
  defm Timeout : Value<"timeout", "<seconds>", "End a kernel or a run that takes longer">;
  defm Arg : Value<"arg", "<text>", "An argument for the program; may be repeated">;
}

let Visibility = [ForCheck, ForTune] in {
  defm Tolerance : Value<"tolerance", "<error>", "The norm-wise relative error that an output may have">;
  defm Absolute : Value<"absolute", "<size>", "Count no difference up to this size">;
  defm AllowMismatches : Value<"allow-mismatches", "<share>",
                               "Let this share of an output's integers differ">;
  defm IgnoreOutput : Value<"ignore-output", "<regex>", "Skip the lines that match; may be repeated">;
  defm IgnoreBuffer : Value<"ignore-buffer", "<[kernel:]name>",
                            "Skip this output of the kernels; may be repeated">;
  defm Compare : Value<"compare", "<file>[:f64|:f32]",
                       "Compare this file that the program writes; may be repeated">;
  defm Verify : Value<"verify", "<command>", "A test of your own, which reads the program's output">;
  defm Input : Value<"input", "<arguments>", "The arguments of one run, for a shell; may be repeated">;
  defm Build : Value<"build", "<command>", "Build with this command, which uses 'launch'">;
  defm Run : Value<"run", "<command>", "Run what it has built; may be repeated">;
  defm Launcher : Value<"launcher", "<command>", "Start each run through this, such as srun">;
  defm WorkDir : Value<"work-dir", "<folder>", "Keep the trials in this folder">;
}

let Visibility = [ForTune] in
defm Budget : Value<"budget", "<time>", "Begin no trial after this time, such as 10m">;

let Visibility = [ForAudit] in {
  def Fix : Switch<"fix", "Mend accidental promotions in place">;
  defm Baseline : Value<"baseline", "<file>", "Accept the promotions that this file records">;
  def UpdateBaseline : Switch<"update-baseline", "Record the promotions afresh">;
}

let Visibility = [ForLaunch] in {
  def Emulator : Switch<"emulator", "Build a program that runs on the emulator">;
  def Fallback : Switch<"fallback", "Let the compiler build what Clang cannot, unrewritten">;
  defm SourceFolder : Value<"source-folder", "<folder>",
                            "Steer sources that the build generates as if they lay here">;
  defm Plan : Value<"plan", "<file>", "Narrow buffers as --save-plan has planned">;
  def Quiet : Switch<"quiet", "Print no remarks and no summary">;
}

let Visibility = [ForRewrite, ForCompile, ForRun, ForAudit, ForCheck, ForTune, ForLaunch,
                  ForDoctor] in {
  defm Arch : Value<"arch", "sm_90,...",
                    "The GPU architectures, unless nvcc compiles (default: sm_75)">;
  defm CudaPath : Value<"cuda-path", "<folder>", "The CUDA toolkit to use">;
  def Help : Switch<"help", "Print this help">;
  def : Flag<["-"], "h">, Alias<Help>;
  def Version : Switch<"version", "Print the version">;
}
