//! The languages that are highlighted.

use super::highlight::{Family, Language};

/// Comments and strings as in C.
const BRACES: Language = Language {
    names: "",
    family: Family::Program,
    comments: &[("//", ""), ("/*", "*/")],
    long_quotes: &["\"\"\""],
    quotes: "\"'",
    keywords: "",
};

/// Comments and strings as in Python.
const SCRIPT: Language =
    Language { comments: &[("#", "")], long_quotes: &["\"\"\"", "'''"], ..BRACES };

pub(super) const LANGUAGES: [Language; 20] = [
    Language {
        names: "python py python3",
        keywords: "and as assert async await break class continue def del elif else except finally \
                   for from global if import in is lambda nonlocal not or pass raise return self \
                   try while with yield",
        ..SCRIPT
    },
    Language {
        names: "javascript js jsx mjs cjs typescript ts tsx",
        long_quotes: &["`"],
        keywords: "abstract as async await break case catch class const continue declare default \
                   delete do else enum export extends finally for from function if implements \
                   import in instanceof interface keyof let new of private protected public \
                   readonly return static super switch this throw try type typeof var void while \
                   yield",
        ..BRACES
    },
    Language {
        names: "rust rs",
        long_quotes: &["\""],
        quotes: "",
        keywords: "as async await break const continue crate dyn else enum extern fn for if impl \
                   in let loop match mod move mut pub ref return self static struct super trait \
                   type unsafe use where while",
        ..BRACES
    },
    Language {
        names: "go golang",
        long_quotes: &["`"],
        keywords: "break case chan const continue default defer else fallthrough for func go goto \
                   if import interface map package range return select struct switch type var",
        ..BRACES
    },
    Language {
        names: "c h cpp c++ cc hpp objc",
        keywords: "auto bool break case catch char class const constexpr continue default define \
                   delete do double else endif enum extern float for goto if ifdef ifndef include \
                   inline int long namespace new nullptr operator override private protected \
                   public return short signed sizeof static struct switch template this throw try \
                   typedef typename union unsigned using virtual void volatile while",
        ..BRACES
    },
    Language {
        names: "java csharp cs c# dart groovy",
        keywords: "abstract async await bool boolean break byte case catch char class const \
                   continue default do double else enum extends final finally float for foreach if \
                   implements import in instanceof int interface internal long namespace new \
                   override package private protected public readonly record return static string \
                   struct super switch this throw throws try using var virtual void while",
        ..BRACES
    },
    Language {
        names: "kotlin kt swift scala",
        keywords: "as async await break case catch class continue def default defer do else enum \
                   extends extension for fun func guard if import in init interface is let match \
                   new object override package private protocol public return self static struct \
                   suspend switch this throw throws trait try val var when while",
        ..BRACES
    },
    Language {
        names: "php",
        comments: &[("//", ""), ("#", ""), ("/*", "*/")],
        keywords: "array as break case catch class const continue echo else elseif extends fn for \
                   foreach function if implements match namespace new private protected public \
                   require return static switch throw try use while",
        ..BRACES
    },
    Language {
        names: "ruby rb elixir",
        keywords: "and begin break case class def defmodule defp do else elsif end ensure fn for \
                   if in module next not or raise require rescue return self then unless until \
                   when while yield",
        ..SCRIPT
    },
    Language {
        names: "r",
        keywords: "FALSE NA NULL TRUE break else for function if in next repeat return while",
        ..SCRIPT
    },
    Language {
        names: "lua",
        comments: &[("--[[", "]]"), ("--", "")],
        keywords: "and break do else elseif end for function goto if in local not or repeat return \
                   then until while",
        ..BRACES
    },
    Language {
        names: "sh bash zsh shell console make makefile",
        family: Family::Shell,
        keywords: "case cd do done echo elif else esac exit export fi for function if in local \
                   return set source sudo then until while",
        ..SCRIPT
    },
    Language {
        names: "dockerfile docker",
        family: Family::Shell,
        keywords: "ADD ARG AS CMD COPY ENTRYPOINT ENV EXPOSE FROM HEALTHCHECK LABEL RUN USER \
                   VOLUME WORKDIR",
        ..SCRIPT
    },
    Language {
        names: "sql postgresql mysql sqlite",
        family: Family::Query,
        comments: &[("--", ""), ("/*", "*/")],
        keywords: "add all alter analyze and as asc begin between by case commit concurrently \
                   create cross default delete desc distinct drop else end exists explain foreign \
                   from full group having in index inner insert into is join key left like limit \
                   not null offset on or order outer over partition primary references returning \
                   right select set table then union unique update using values view when where \
                   with",
        ..BRACES
    },
    Language { names: "json jsonc json5 jsonl", family: Family::Data, ..BRACES },
    Language { names: "css scss less", family: Family::Data, keywords: "important", ..BRACES },
    Language { names: "yaml yml toml env", family: Family::Data, ..SCRIPT },
    Language {
        names: "ini cfg",
        family: Family::Data,
        comments: &[("#", ""), (";", "")],
        ..SCRIPT
    },
    Language {
        names: "html xml svg vue",
        family: Family::Markup,
        comments: &[("<!--", "-->")],
        ..BRACES
    },
    Language { names: "diff patch", family: Family::Diff, ..BRACES },
];
