// The gallery's sample project. It is model-written.
import assets from "./sample/dags/common/assets.py" with { type: "text" };
import defaults from "./sample/dags/common/defaults.py" with { type: "text" };
import storeList from "./sample/dags/config/stores.json" with { type: "json" };
import finance from "./sample/dags/finance.py" with { type: "text" };
import ingest from "./sample/dags/ingest.py" with { type: "text" };
import marketing from "./sample/dags/marketing.py" with { type: "text" };
import stores from "./sample/dags/stores.py" with { type: "text" };
import requirements from "./sample/requirements.txt" with { type: "text" };

export const SAMPLE_FILES = Object.entries({
  "dags/common/assets.py": assets,
  "dags/common/defaults.py": defaults,
  "dags/config/stores.json": JSON.stringify(storeList),
  "dags/finance.py": finance,
  "dags/ingest.py": ingest,
  "dags/marketing.py": marketing,
  "dags/stores.py": stores,
  "requirements.txt": requirements,
}).map(([path, text]) => new File([text], path));
