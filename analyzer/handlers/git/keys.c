/* An allow-list, from git-config(1) of git 2.39 and the key list of 2.56. The first row wins. */
#include "analyzer/handlers/git/keys.h"

#include "analyzer/catalogue/tables.h"

#define OFF "false no off 0"

static const struct git_key keys[] = {
	{"core",
         "filemode logallrefupdates ignorecase precomposeunicode symlinks autocrlf eol safecrlf "
         "abbrev bigfilethreshold checkroundtripencoding checkstat commentchar commentstring "
         "commitgraph compression createobject deltabasecachelimit filesreflocktimeout fscache "
         "fsync fsyncmethod fsyncobjectfiles hidedotfiles ignorestat longpaths loosecompression "
         "maxtreedepth multipackindex notesref packedgitlimit packedgitwindowsize "
         "packedrefstimeout preloadindex protecthfs protectntfs quotepath "
         "trustctime untrackedcache usereplacerefs "
         "warnambiguousrefs whitespace",
         KEY_HARMLESS, NULL},
	{"core", "sharedrepository sparsecheckout sparsecheckoutcone", KEY_OWNERS_CHOICE, NULL},
	{"index", "*", KEY_OWNERS_CHOICE, NULL},
	{"feature", "*", KEY_OWNERS_CHOICE, NULL},
	{"core", "repositoryformatversion", KEY_LAYOUT, "0 1"},
	{"core", "bare", KEY_LAYOUT, OFF},
	{"branch.", "mergeoptions", KEY_PROGRAM_ON_CHANGE, "--ff --no-ff --ff-only --no-edit"},
	/* Editors and forges' tools keep notes of their own here. */
	{"branch.", "*", KEY_HARMLESS, NULL},
	{"remote.",
         "url pushurl fetch push mirror prune prunetags tagopt skipdefaultupdate skipfetchall "
         "followremotehead serveroption gh-resolved glab-resolved glab-resolved-base "
         "glab-resolved-head lfsurl lfspushurl",
         KEY_HARMLESS, NULL},
	{"remote.", "uploadpack receivepack vcs proxy proxyauthmethod", KEY_PROGRAM_ON_CONNECT,
         NULL},
	{"remote.", "promisor", KEY_PROMISOR, OFF},
	{"remote.", "partialclonefilter", KEY_HARMLESS, NULL},
	{"extensions", "partialclone", KEY_PROMISOR, NULL},
	{"remote", "pushdefault lfsdefault", KEY_HARMLESS, NULL},
	{"remotes", "*", KEY_HARMLESS, NULL},
	{"url.", "insteadof pushinsteadof", KEY_HARMLESS, NULL},
	{"user", "name email signingkey useconfigonly", KEY_HARMLESS, NULL},
	{"author", "name email", KEY_HARMLESS, NULL},
	{"committer", "name email", KEY_HARMLESS, NULL},

	{"core", "worktree", KEY_WORK_TREE, NULL},
	{"core", "hookspath", KEY_HOOKS, NULL},
	{"core", "excludesfile attributesfile", KEY_FILE, NULL},
	{"core", "fsmonitor", KEY_PROGRAM, OFF},
	{"core", "pager", KEY_PROGRAM, "cat"},
	{"core", "editor", KEY_PROGRAM_ON_CHANGE, "true :"},
	{"core", "sshcommand askpass gitproxy alternaterefscommand", KEY_PROGRAM_ON_CONNECT, NULL},
	{"extensions", "objectformat", KEY_HASH, NULL},
	{"extensions", "worktreeconfig preciousobjects", KEY_HARMLESS, NULL},
	{"extensions", "refstorage relativeworktrees", KEY_LAYOUT, NULL},
	{"include", "path", KEY_INCLUDE, NULL},
	{"includeif.", "path", KEY_INCLUDE, NULL},
	{"alias", "*", KEY_ALIAS, NULL},
	{"pager", "*", KEY_PROGRAM, "cat true yes on 1 " OFF},

	{"blame", "ignorerevsfile", KEY_FILE, NULL},
	{"blame",
         "blankboundary coloring date markignoredlines markunblamablelines showemail showroot",
         KEY_HARMLESS, NULL},
	{"branch", "sort", KEY_FORMAT, NULL},
	{"branch", "autosetupmerge autosetuprebase", KEY_HARMLESS, NULL},
	{"diff", "orderfile", KEY_FILE, NULL},
	{"diff", "submodule", KEY_PROGRAM, "short"},
	{"diff",
         "algorithm autorefreshindex colormoved colormovedws context dirstat dstprefix guitool "
         "ignoresubmodules indentheuristic interhunkcontext mnemonicprefix noprefix relative "
         "renamelimit renames srcprefix statgraphwidth statnamewidth suppressblankempty tool "
         "wordregex wserrorhighlight",
         KEY_HARMLESS, NULL},
	{"diff.", "binary funcname xfuncname wordregex algorithm", KEY_HARMLESS, NULL},
	{"filter.", "required", KEY_HARMLESS, NULL},
	{"format", "pretty", KEY_FORMAT, NULL},
	{"format", "signoff subjectprefix to cc thread numbered coverletter", KEY_HARMLESS, NULL},
	{"fsck", "skiplist", KEY_FILE, NULL},
	{"grep", "column extendedregexp fullname linenumber patterntype threads", KEY_HARMLESS,
         NULL},
	{"log", "showsignature", KEY_PROGRAM, OFF},
	{"log", "diffmerges", KEY_PROGRAM,
         "off none first-parent separate combined dense-combined"},
	{"log",
         "abbrevcommit date decorate excludedecoration follow graphcolors initialdecorationset "
         "mailmap showroot",
         KEY_HARMLESS, NULL},
	{"mailmap", "file", KEY_FILE, NULL},
	{"mailmap", "blob", KEY_HARMLESS, NULL},
	{"pretty", "*", KEY_FORMAT, NULL},
	{"status", "submodulesummary", KEY_PROGRAM, OFF},
	{"status",
         "aheadbehind branch displaycommentprefix relativepaths renamelimit renames short "
         "showstash showuntrackedfiles",
         KEY_HARMLESS, NULL},
	{"submodule.", "update", KEY_PROGRAM_ON_CHANGE, "checkout rebase merge none"},
	{"submodule.", "url active branch ignore fetchrecursesubmodules shallow", KEY_HARMLESS,
         NULL},
	{"submodule", "active recurse fetchjobs propagatebranches", KEY_HARMLESS, NULL},
	{"tag", "sort", KEY_FORMAT, NULL},
	{"tag", "gpgsign forcesignannotated", KEY_HARMLESS, NULL},

	{"commit", "gpgsign cleanup status template verbose", KEY_HARMLESS, NULL},
	{"credential", "helper", KEY_PROGRAM_ON_CONNECT, NULL},
	{"credential.", "helper", KEY_PROGRAM_ON_CONNECT, NULL},
	{"gc", "recentobjectshook", KEY_PROGRAM_ON_CHANGE, NULL},
	{"gpg", "format mintrustlevel", KEY_HARMLESS, NULL},
	{"gpg.", "allowedsignersfile revocationfile", KEY_HARMLESS, NULL},
	{"help", "autocorrect", KEY_HARMLESS, NULL},
	{"init", "defaultbranch", KEY_HARMLESS, NULL},
	{"interactive", "difffilter", KEY_PROGRAM_ON_CHANGE, NULL},
	{"merge", "ff log conflictstyle renamelimit renames autostash stat tool guitool verbosity",
         KEY_HARMLESS, NULL},
	{"merge.", "driver", KEY_PROGRAM_ON_CHANGE, "true"},
	{"merge.", "name recursive", KEY_HARMLESS, NULL},
	{"notes", "displayref rewriteref rewritemode mergestrategy", KEY_HARMLESS, NULL},
	{"protocol", "version", KEY_HARMLESS, NULL},
	{"protocol", "allow", KEY_PROGRAM_ON_CONNECT, "never"},
	{"protocol.", "allow", KEY_PROGRAM_ON_CONNECT, "never"},
	{"pull", "rebase ff autostash", KEY_HARMLESS, NULL},
	{"sequence", "editor", KEY_PROGRAM_ON_CHANGE, "true :"},

	/* Git LFS runs under the user's own filter, and has keys that start programs too. */
	{"lfs",
         "repositoryformatversion url pushurl locksverify fetchinclude fetchexclude "
         "concurrenttransfers allowincompletepush",
         KEY_HARMLESS, NULL},
	{"lfs.", "access locksverify", KEY_HARMLESS, NULL},
};

/* Nothing else in these makes a described subcommand start a program, or git doesn't read them. */
static const char harmless_sections[] =
	"add advice am apply checkout clean color column credential difftool fetch fsck gc "
	"gui guitool http i18n maintenance mergetool pack push rebase receive rerere safe "
	"sendemail stash transfer versionsort worktree "
	"beads branchless cola gerrit gh git-town git-town-branch gitbutler gitflow github gitlab "
	"gitreview heroku hooks hub magit svn svn-remote";

static bool is_in_section(const struct git_setting *setting, const char *section)
{
	if (*section != *setting->section || !text_starts_with(section, setting->section))
		return false;
	return text_equal(section + strlen(setting->section), setting->subsection ? "." : "");
}

const struct git_key *git_key_of(const struct git_setting *setting)
{
	static const struct git_key harmless = {.kind = KEY_HARMLESS}, unknown = {0};

	for (const struct git_key *row = keys; row < keys + COUNT_OF(keys); row++)
		if (is_in_section(setting, row->section) &&
		    (*row->keys == '*' || words_contain(row->keys, setting->key)))
			return row;
	return words_contain(harmless_sections, setting->section) ? &harmless : &unknown;
}
