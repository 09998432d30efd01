import subprocess

from editors.programs import neovim_program
from project import DOSSIER

WITHOUT_THE_PLUGIN = """
vim.lsp.config("dossier", { cmd = vim.list_extend({ unpack(arg) }, { "lsp" }), root_markers = { ".git" } })
vim.lsp.enable("dossier")
vim.lsp.codelens.enable(true)
vim.cmd.edit("shop/tax.py")
local function titles()
  local lenses = vim.lsp.codelens.get({ bufnr = 0 })
  return vim.iter(lenses):map(function(each) return each.lens.command.title end):join("\\n")
end
vim.wait(90000, function() return titles():find("3 commits.*3 callers") end)
io.write(titles())
"""


def test_lenses_need_no_plugin(shop, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path))
    (tmp_path / "init.lua").write_text(WITHOUT_THE_PLUGIN)
    command = [neovim_program(), "--clean", "-n", "--headless", "-l", tmp_path / "init.lua", *DOSSIER]
    done = subprocess.run(command, cwd=shop.root, capture_output=True, text=True)
    assert "3 commits · 33% fixes · 3 callers" in done.stdout, done.stderr
